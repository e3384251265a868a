"""--discover: which hosts are connected to, and which are remembered when they go."""

import json

import pytest

from condortui.model.condor.ads import AdType, DaemonAd, PoolAds
from condortui.model.intake import Chunk
from condortui.sources.ssh.discovery import Discovery
from condortui.sources.ssh.memory import memory_file
from condortui.sources.ssh.stops import stops_in
from tests.helpers import pump, run, snapshot
from tests.sources.ssh.condor import master_ad
from tests.sources.ssh.helpers import following
from tests.sshd import free_port

START, DAY = 1_800_000_000, 86400
# As HTCondor 23.9 and 25.14 write them.
REMOVED = '12/25/26 20:43:26 \t\t**** Removed(1) DaemonMaster ad(s): "< ep1.pool.test >"\n'
INSERTED = '12/25/26 20:42:51 MasterAd     : Inserting ** "< ep1.pool.test >"\n'
EXITED = "12/25/26 20:43:26 **** condor_master (condor_MASTER) pid 10 EXITING WITH STATUS 0\n"
STARTED = "12/25/26 20:42:46 ** condor_master (CONDOR_MASTER) STARTING UP\n"


def discovered(condor, *more):
    return snapshot("-F", condor.sshd.config, "--discover", "cm", *more)


def followed(condor, *more):
    printed = run("doctor", "-F", condor.sshd.config, "--discover", "cm", *more).stdout
    return [line.partition(":")[0] for line in printed.splitlines() if line.endswith((": ok", ": FAILED"))]


def test_only_safe_and_lasting_hosts_that_the_patterns_admit_are_connected_to(condor, tmp_path):
    unsafe = [master_ad(name) for name in ("-oProxyCommand=x", "a;b", "$(c)")]
    others = [master_ad("ap1", MyType="Scheduler"), master_ad("ep1.pool.test", MyType="Machine"), master_ad("gpu1")]
    passing = [master_ad("glidein", IsTransient=True), master_ad("cloud7.pool.test"), master_ad("spot1")]
    condor.pool(master_ad("cm.pool.test"), *unsafe, *others, *passing)
    config = tmp_path / "config.toml"
    config.write_text("transient = ['cloud*']\n[pools.lab]\ndiscover = 'cm'\ntransient = ['spot?']")
    options = ["--config", config, "--pool", "lab", "--exclude", "gpu*"]
    assert {"cm", "ap1", "ep1.pool.test"} <= {host["name"] for host in discovered(condor, *options)["hosts"]}
    assert condor.sshd.log.count("Accepted") == 3
    assert followed(condor, *options) == ["cm", "ap1", "ep1.pool.test"]


def test_discovery_asks_even_with_fs_authentication_off(condor):
    condor.configure(SEC_DEFAULT_AUTHENTICATION_METHODS="IDTOKENS")
    condor.pool(master_ad("cm"), master_ad("ep1"))
    assert [host["name"] for host in discovered(condor)["hosts"]] == ["cm", "ep1"]


def test_check_is_not_ok_when_discovery_fails(sshd, logs):
    assert run("snapshot", "--check", "-F", sshd.start().config, "--discover", f"cm:{logs}").exit_code == 3
    printed = run("doctor", "-F", sshd.config, "--discover", f"cm:{logs}").stdout
    assert "✖ discover       could not check the collector's ads: condor_status is not installed" in printed


def test_the_list_is_incomplete_only_while_the_collector_fails_and_new_hosts_are_picked_up(condor, impatient):
    condor.tool("condor_status", "exit 1")
    with following(condor.sshd, discover="cm") as engine:
        hosts = engine.pool.hosts
        pump(engine, lambda: hosts and hosts["cm"].report.incomplete)
        assert "could not list the pool's hosts" in hosts["cm"].report.notes[0]
        condor.pool(master_ad("cm"), master_ad("ep9"))
        pump(engine, lambda: "ep9" in hosts and hosts["ep9"].status == "ok")
    assert (hosts["cm"].report.incomplete, hosts["cm"].report.notes) == (False, ())
    assert (hosts["cm"].report.discovered, hosts["ep9"].report.discovered) == (False, True)


@pytest.mark.parametrize(("line", "severity"), [("", "warning"), (REMOVED, "info")])
def test_a_host_that_has_gone_is_missed_in_a_later_run(condor, line, severity):
    condor.pool(master_ad("cm"), master_ad("ep1.pool.test", age=800))
    discovered(condor)
    condor.pool(master_ad("cm"))
    condor.sshd.configure(f"Host ep1.pool.test\n Port {free_port()}")
    (condor.logs / "CollectorLog").write_text(INSERTED + line)
    told = discovered(condor)
    gone = [found for found in told["findings"] if found["hosts"][:1] == ["ep1.pool.test"]]
    assert [(found["kind"], found["severity"]) for found in gone] == [("host-missing", severity)]
    assert [host["name"] for host in told["hosts"]] == ["cm", "ep1.pool.test"]
    assert "ep1" not in json.dumps(discovered(condor, "--exclude", "ep1")["hosts"])


def test_remembered_hosts_are_read_while_the_manager_is_away(condor):
    condor.pool(master_ad("cm"), master_ad("ep1"))
    discovered(condor)
    condor.sshd.configure(f"Host cm\n Port {free_port()}")
    assert [(host["name"], host["status"]) for host in discovered(condor)["hosts"]] == [("cm", "failed"), ("ep1", "ok")]


class Run:
    """One run of condortui, told of the collector's answers directly."""

    def __init__(self, file):
        self.answers, self.notes = [], []
        self.discovery = Discovery("cm", file, lambda host: True, self.answers.append, self.notes.append)

    def sees(self, at, lifetime=None, skew=0, offline=(), **heard):
        """Times are seconds after START."""
        ads = [
            DaemonAd(AdType.MASTER, name, name, START + when + skew, None, name in offline)
            for name, when in heard.items()
        ]
        self.discovery.take_ads(PoolAds(tuple(ads), ()), START + at, skew, lifetime)
        return self.absent

    @property
    def absent(self):
        return {host.name: host.withdrew for host in self.answers[-1].value}


@pytest.fixture
def file(tmp_path):
    file = tmp_path / "state/cm.json"
    assert Run(file).sees(0, cm=-100, ep1=-100) == {}
    return file


@pytest.mark.parametrize(
    ("later", "withdrew"),
    [
        ({"at": 15, "cm": -100}, True),
        ({"at": 15, "cm": -100, "skew": 5000}, True),
        ({"at": 15, "cm": 10}, False),  # The collector may have restarted.
        ({"at": 790, "cm": -100}, False),
        ({"at": 15, "cm": -100, "lifetime": 120}, False),
    ],
)
def test_an_ad_that_goes_before_it_could_expire_was_withdrawn(file, later, withdrew):
    assert Run(file).sees(**later) == {"ep1": withdrew}
    assert Run(file).sees(3000, cm=3000) == {"ep1": withdrew}


@pytest.mark.parametrize(("gone_at", "kept_for"), [(15, DAY), (790, 7 * DAY)])
def test_a_host_is_forgotten_after_a_day_if_it_withdrew_and_else_after_a_week(file, gone_at, kept_for):
    Run(file).sees(gone_at, cm=-100)
    assert "ep1" in Run(file).sees(kept_for - 1, cm=kept_for - 1)
    assert Run(file).sees(kept_for + 1, cm=kept_for) == {}
    assert Run(file).discovery.hosts() == ["cm"]


def test_a_host_that_returns_or_goes_offline_is_not_missed(file):
    run = Run(file)
    assert run.sees(15, cm=-100) == {"ep1": True}
    assert run.sees(30, cm=-100, ep1=25) == {}
    assert run.sees(2000, cm=2000) == {"ep1": False}
    assert run.sees(2015, cm=2000, ep1=2010, offline=["ep1"]) == run.sees(4000, cm=4000) == {}


def test_only_the_access_points_of_the_last_answer_are_read_ahead_of_the_next(file):
    def schedds(*names):
        return PoolAds(tuple(DaemonAd(AdType.SCHEDD, name, name, START, None, False) for name in names), ())

    run = Run(file)
    run.discovery.take_ads(schedds("ap1", "ap2"), START + 15, 0, None)
    run.discovery.take_ads(schedds("ap2"), START + 100, 0, None)
    assert Run(file).discovery.last_access_points() == ["ap2"]


def test_a_stop_that_is_read_after_the_answer_corrects_it(file):
    run = Run(file)
    assert run.sees(2000, cm=2000) == {"ep1": False}
    run.discovery.take_stops(stops_in(Chunk("ep1", "MasterLog", STARTED + EXITED, 0)))
    assert run.absent == Run(file).sees(2100, cm=2100) == {"ep1": True}


@pytest.mark.parametrize(
    ("file", "text", "stops"),
    [
        ("CollectorLog", INSERTED + REMOVED, {"ep1.pool.test": True}),
        ("CollectorLog", REMOVED + INSERTED, {"ep1.pool.test": False}),
        ("CollectorLog", REMOVED.replace("DaemonMaster", "Machine"), {}),
        ("MasterLog", EXITED + STARTED, {"ep1": False}),
        ("MasterLog", STARTED + EXITED.replace("STATUS 0", "STATUS 44"), {"ep1": False}),
    ],
)
def test_only_the_last_start_or_stop_in_a_log_counts(file, text, stops):
    assert stops_in(Chunk("ep1", file, text, 0)) == stops


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:40],
        lambda text: "[]",
        lambda text: text.replace('"format_version": 1', '"format_version": 9'),
        lambda text: text.replace("ep1", "-oProxyCommand=x"),
        lambda text: text.replace(str(START), "NaN"),
    ],
)
def test_a_damaged_file_is_reported_ignored_and_replaced(file, damage):
    file.write_text(damage(file.read_text()))
    run = Run(file)
    assert run.sees(15, cm=0) == {}
    assert len(run.notes) == 1 and f"ignored the hosts remembered in {file}" in run.notes[0]
    assert (Run(file).discovery.hosts(), list(file.parent.iterdir())) == (["cm"], [file])


def test_a_folder_that_cannot_be_written_is_only_a_note(condor, tmp_path, monkeypatch):
    (tmp_path / "not-a-folder").touch()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "not-a-folder"))
    condor.pool(master_ad("cm"), master_ad("ep1"))
    told = discovered(condor)
    assert [host["status"] for host in told["hosts"]] == ["ok", "ok"]
    assert any("cannot remember the pool's hosts" in note for note in told["notes"])


def test_each_manager_has_its_own_file():
    assert len({memory_file("cm", None), memory_file("cm2", None), memory_file("cm", "other-config")}) == 3
