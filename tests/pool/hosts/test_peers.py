from condortui.answers.config import config_query
from condortui.pool.hosts.peers import differences, have_same_role, peers_of
from tests import replies as said
from tests.helpers import engine_of

TIME = "10:00:00"


def hosts_of(*answers):
    return engine_of({"answers": answers}).pool.hosts


def differing(hosts, name):
    found = differences(hosts[name], peers_of(hosts[name], hosts.values()))
    return {one.knob: (one.own and one.own.raw, one.usual and one.usual.raw) for one in found}


def dump(host, *lines):
    text = "\n".join([f"DAEMON_LIST = MASTER STARTD\n # at: {said.SITE_FILE}, line 1", *lines])
    return said.answered(host, config_query(), TIME, text)


def test_a_knob_may_be_changed_added_or_missing():
    hosts = hosts_of(
        said.config("ep1", TIME, START="False", STARTD__DENY_DAEMON="ap1"),
        *(said.config(f"ep{n}", TIME, START="True", UID_DOMAIN="pool") for n in range(2, 501)),
    )
    assert differing(hosts, "ep1") == {
        "START": ("False", "True"),
        "STARTD.DENY_DAEMON": ("ap1", None),
        "UID_DOMAIN": (None, "pool"),
    }
    assert differing(hosts, "ep2") == {}


def test_a_knob_counts_only_if_most_peers_agree():
    hosts = hosts_of(*(said.config(f"ep{n}", TIME, RANK=rank) for n, rank in enumerate("abbc")))
    assert differing(hosts, "ep0") == {"RANK": ("a", "b")}
    assert differing(hosts, "ep1") == {}
    del hosts["ep2"]
    assert differing(hosts, "ep0") == {}


def test_knobs_that_always_differ_are_left_out():
    own = {"NETWORK_INTERFACE": "eth1", "NUM_CPUS": 8, "MEMORY": 1, "SLOT_TYPE_1": "cpus=1", "STARTD__STARTD_NAME": "x"}
    hosts = hosts_of(said.config("ep1", TIME, "startd, master", **own, RESERVED_MEMORY=9), said.config("ep2", TIME))
    assert differing(hosts, "ep1") == {"RESERVED_MEMORY": ("9", None)}


def test_a_host_that_is_alone_in_its_role_is_compared_on_pool_wide_knobs():
    hosts = hosts_of(
        said.config("ap1", TIME, "MASTER SCHEDD", UID_DOMAIN="other", MAX_JOBS_RUNNING=5),
        said.config("ep1", TIME, UID_DOMAIN="pool", START="True"),
        said.config("ep2", TIME, UID_DOMAIN="pool", START="True"),
        said.processes("ep3", TIME),
    )
    peers = {name: peers_of(host, hosts.values()) for name, host in hosts.items()}
    assert [[peer.name for peer in peers[name]] for name in ("ap1", "ep1", "ep3")] == [["ep1", "ep2"], ["ep2"], []]
    assert have_same_role(hosts["ep1"], peers["ep1"]) and not have_same_role(hosts["ap1"], peers["ap1"])
    assert differing(hosts, "ap1") == {"UID_DOMAIN": ("other", "pool")}


def test_raw_values_are_compared_and_a_default_that_is_spelt_out_is_no_difference():
    at = f" # at: {said.SITE_FILE}, line 2"
    hosts = hosts_of(
        dump("ep1", "UID_DOMAIN = ep1", at, " # raw: $(HOSTNAME)", "START = true", at),
        dump("ep2", "UID_DOMAIN = ep2", at, " # raw: $(HOSTNAME)", "START = true", " # at: <Default>"),
    )
    assert differing(hosts, "ep1") == differing(hosts, "ep2") == {}


def test_a_knob_is_not_called_missing_where_a_file_could_not_be_read():
    hosts = hosts_of(dump("ep1", "# unreadable /etc/condor/config.d/secret"), said.config("ep2", TIME, START="False"))
    assert differing(hosts, "ep1") == differing(hosts, "ep2") == {}


def test_a_new_config_replaces_the_old():
    hosts = hosts_of(said.config("ep1", TIME, START="False"), said.config("ep2", TIME))
    assert differing(hosts, "ep1") == {"START": ("False", None)}
    hosts["ep1"].answers.take(said.config("ep1", "10:01:00"))
    assert differing(hosts, "ep1") == {}
