"""--discover on a big pool: execute hosts are known through the collector, and attached only when there is a reason."""

import json

import pytest

from condortui import attachments
from condortui.model.intake import AttachOnly, Link
from tests.helpers import pump, run, snapshot
from tests.sources.ssh.condor import master_ad
from tests.sources.ssh.helpers import LINE, following
from tests.sshd import free_port

EXECUTE_HOSTS = [f"ep{number}" for number in range(1, 9)]
CENTRE = ("master", "collector", "negotiator")


def slot_ad(host, age=0, **more):
    return master_ad(host, age, MyType="Machine", Name=f"slot1@{host}", State="Unclaimed", Cpus=4, Memory=64, **more)


def list_hosts(condor, hosts=EXECUTE_HOSTS, *more, age=0):
    central = [master_ad("cm", MyType="Collector"), master_ad("ap1", MyType="Scheduler")]
    condor.pool(*central, master_ad("cm", MyType="Negotiator"), *(slot_ad(host, age) for host in hosts), *more)


@pytest.fixture
def options(condor, tmp_path):
    """One server stands in for every host, so none of them may claim to run a startd or a schedd."""
    condor.configure(DAEMON_LIST="MASTER COLLECTOR NEGOTIATOR")
    condor.run(*CENTRE)
    list_hosts(condor)
    (tmp_path / "config.toml").write_text("transient = ['cloud*']\n[ssh]\nbig_pool_hosts = 5\nmost_attached = 4")
    return ["-F", condor.sshd.config, "--discover", "cm", "--config", tmp_path / "config.toml"]


def console(condor):
    return following(condor.sshd, discover="cm", ssh={"big_pool_hosts": 5})


def views(told):
    return {host["name"]: (host["status"], host["followed"]) for host in told["hosts"]}


def followed(told):
    return [host["name"] for host in told["hosts"] if host["followed"]]


def logins(condor):
    return condor.sshd.log.count("Accepted")


def unplug(condor, pattern):
    condor.sshd.configure(f"Host {pattern}\n Port {free_port()}")


def test_only_the_manager_and_the_access_points_are_connected_to(condor, options):
    told = snapshot(*options)
    assert views(told) == {"ap1": ("ok", True), "cm": ("ok", True)} | dict.fromkeys(EXECUTE_HOSTS, ("ok", False))
    assert logins(condor) == 2
    assert [(slot["host"], slot["stale"]) for slot in told["slots"] if slot["host"] in EXECUTE_HOSTS] == [
        (host, False) for host in EXECUTE_HOSTS
    ]
    assert told["totals"]["cpus"]["total"] == 4 * len(EXECUTE_HOSTS)


def test_a_pool_of_exactly_that_size_is_followed_whole(condor, options):
    list_hosts(condor, EXECUTE_HOSTS[:3])
    assert set(views(snapshot(*options)).values()) == {("ok", True)} and logins(condor) == 5


def test_a_host_that_is_named_is_followed(options):
    assert followed(snapshot(*options, "ep7")) == ["ap1", "cm", "ep7"]


@pytest.mark.parametrize(
    ("form", "words"),
    [
        ("text", "2/2 hosts read · 8 known only through the collector"),
        ("markdown", "no log was read on 8 hosts known only through the collector"),
        ("html", "collector only"),
        ("prometheus", 'condortui_host_followed{host="ep1"} 0'),
    ],
)
def test_every_format_says_which_hosts_were_not_read(options, form, words):
    printed = run("snapshot", *options, "--format", form).stdout
    assert words in printed and 'condortui_host_up{host="ep1"}' not in printed


def test_check_can_be_ok_and_says_what_it_did_not_read(options):
    result = run("snapshot", *options, "--check")
    assert result.exit_code == 0 and "no log was read on 8 hosts" in result.stdout, result.stdout


def test_a_snapshot_attaches_a_few_of_the_hosts_that_trouble_points_to(condor, options):
    condor.run(*CENTRE, "startd")
    list_hosts(condor, [], *(slot_ad(host, SlotBrokenReason="no scratch") for host in EXECUTE_HOSTS))
    told = snapshot(*options)
    assert followed(told) == ["ap1", "cm", "ep1", "ep2"] and logins(condor) == 4
    assert [found["hosts"] for found in told["findings"] if found["kind"] == "slots-missing"] == [["ep1", "ep2"]]


def test_a_host_whose_master_is_listed_without_slots_is_attached(condor, options):
    list_hosts(condor, EXECUTE_HOSTS[1:], master_ad("ep1"), master_ad("ep2"))
    assert followed(snapshot(*options)) == ["ap1", "cm", "ep1"]


def test_the_story_of_one_job_reads_the_host_that_it_ran_on(condor, options):
    (condor.logs / "ShadowLog").write_text(
        "12/25/26 10:00:00 (7.0) (50): Request to run on slot1@ep4 <192.0.2.24:9618> was ACCEPTED\n"
    )
    assert followed(snapshot(*options)) == ["ap1", "cm"]
    assert followed(snapshot(*options, "--job", "7.0")) == ["ap1", "cm", "ep4"]


def test_glideins_transient_hosts_and_unsafe_names_are_never_attached(condor, options):
    broken = [slot_ad(host, SlotBrokenReason="x") for host in ("cloud1", "-oProxyCommand=x", "a;b", "gpu1")]
    list_hosts(condor, EXECUTE_HOSTS, slot_ad("glidein", SlotBrokenReason="x", IsTransient=True), *broken)
    assert sorted(views(snapshot(*options, "--exclude", "gpu*"))) == ["ap1", "cm", *EXECUTE_HOSTS]
    assert logins(condor) == 2


def test_hosts_that_vanish_are_missed_and_tried_and_none_is_shown_as_ok(condor, options):
    list_hosts(condor, age=800)
    snapshot(*options)
    list_hosts(condor, EXECUTE_HOSTS[3:])
    unplug(condor, "ep*")
    told = snapshot(*options)
    assert [found["hosts"][:3] for found in told["findings"] if found["kind"] == "host-missing"] == [EXECUTE_HOSTS[:3]]
    assert [views(told)[host] for host in EXECUTE_HOSTS[:3]] == [("failed", True), ("failed", True), ("failed", False)]
    unseen = [line for line in run("snapshot", *options).stdout.splitlines() if line.startswith("NOT SEEN")]
    assert "refused" in unseen[0] and unseen[2:] == ["NOT SEEN: ep3: no longer in the collector, and not followed"]


def test_without_its_manager_the_access_points_are_read_and_the_rest_is_one_blind_spot(condor, options):
    snapshot(*options)
    unplug(condor, "cm")
    condor.tool("condor_status", "exit 1")
    assert views(snapshot(*options)) == {"ap1": ("ok", True), "cm": ("failed", True)} | dict.fromkeys(
        EXECUTE_HOSTS, ("failed", False)
    )
    result = run("snapshot", *options, "--check")
    assert result.exit_code == 3 and "unseen=9" in result.stdout
    assert "NOT SEEN: 8 hosts known only through the collector, which does not" in run("snapshot", *options).stdout


@pytest.mark.parametrize("more", [[], ["--anonymize"]])
def test_a_bundle_tells_what_the_live_pool_did(condor, options, tmp_path, more):
    condor.run(*CENTRE, "startd")
    list_hosts(condor, EXECUTE_HOSTS[1:], slot_ad("ep1", SlotBrokenReason="no scratch"))
    live = snapshot(*options, *more)
    run("snapshot", *options, *more, "-o", tmp_path / "pool.tar.gz")
    saved = snapshot(tmp_path / "pool.tar.gz")
    assert views(saved) == views(live) and len(followed(saved)) == 3 and len(views(saved)) == 10
    assert [found["summary"] for found in saved["findings"]] == [found["summary"] for found in live["findings"]] != []
    assert saved["totals"] == live["totals"]
    assert ("ep2" in json.dumps(saved)) == (not more)


def test_a_problem_of_a_host_that_is_no_longer_read_is_not_said_to_be_resolved(condor, options, tmp_path):
    old = snapshot(*options)
    line = {"host": "ep1", "file": "StartLog", "time": old["as_of"], "text": "ERROR"}
    problem = {"id": "f1", "kind": "daemon-error", "severity": "error", "caused_by": None, "active": True}
    old["findings"] = [problem | {"summary": "", "scope": "pool", "hosts": ["ep1"], "jobs": [], "evidence": [line]}]
    (tmp_path / "old.json").write_text(json.dumps(old))
    changes = snapshot(*options, "--compare", tmp_path / "old.json")["changes"]
    assert (changes["resolved"], changes["unknown"], changes["hosts_gone"]) == ([], ["f1"], [])


def test_doctor_tries_only_a_few_execute_hosts(condor, options):
    result = run("doctor", *options)
    assert "5 of 5 hosts passed" in result.stdout and "5 execute hosts will not be tried" in result.stderr
    assert logins(condor) == 5


def test_a_host_that_is_opened_is_let_go_later_and_goes_on_where_it_stopped(condor, options):
    with console(condor) as engine:
        hosts = engine.pool.hosts
        pump(engine, lambda: "ep1" in hosts and hosts["ep1"].slots)
        engine.attachments.open("ep1", engine.now)
        pump(engine, lambda: hosts["ep1"].report.link is Link.LIVE and hosts["ep1"].daemons())
        engine.attachments.review(engine.now + attachments.LET_GO_AFTER)
        pump(engine, lambda: not hosts["ep1"].is_followed)
        assert (hosts["ep1"].status, hosts["ep1"].daemons(), hosts["ep1"].answers.processes) == ("ok", {}, None)

        later = LINE.replace("10:00:00", "10:00:07")
        with (condor.logs / "StartLog").open("a") as log:
            log.write(later)
        engine.attachments.open("ep1", engine.now)
        raw = engine.pool.raw.logs["ep1", "StartLog"]
        pump(engine, lambda: later in raw.text)
        assert raw.text == LINE + later and logins(condor) == 4


def test_a_host_that_could_not_be_attached_says_so_after_it_is_let_go(condor, options):
    unplug(condor, "ep1")
    with console(condor) as engine:
        hosts = engine.pool.hosts
        pump(engine, lambda: "ep1" in hosts)
        engine.intake.request(AttachOnly(frozenset({"ep1", "stranger"})))
        pump(engine, lambda: hosts["ep1"].report.link is Link.FAILED)
        engine.intake.request(AttachOnly(frozenset()))
        pump(engine, lambda: not hosts["ep1"].is_followed)
    assert "refused" in hosts["ep1"].report.notes[0] and "stranger" not in hosts


def test_a_console_follows_a_new_access_point_and_gives_up_on_a_host_that_goes_offline(condor, options, impatient):
    with console(condor) as engine:
        hosts = engine.pool.hosts
        pump(engine, lambda: "ep1" in hosts)
        others = [host for host in EXECUTE_HOSTS if host != "ep2"]
        list_hosts(condor, others, master_ad("ep1", MyType="Scheduler"), slot_ad("ep2", IsTransient=True))
        pump(engine, lambda: hosts["ep1"].report.link is Link.LIVE and hosts["ep2"].report.transient)
        assert not engine.attachments.open("ep2", engine.now)


def test_no_host_is_ok_while_the_collector_does_not_answer(condor, options, impatient):
    with console(condor) as engine:
        hosts = engine.pool.hosts
        pump(engine, lambda: "ep1" in hosts and hosts["ep1"].status == "ok")
        condor.tool("condor_status", "exit 1")
        pump(engine, lambda: hosts["ep1"].status == "failed")
        list_hosts(condor)
        pump(engine, lambda: hosts["ep1"].status == "ok")
