"""Answers in bundles: kept, replayed, anonymized, and distrusted when they are read back."""

import io
import json
import re
import tarfile
from dataclasses import replace

import pytest

from condortui.answers.users_files import dag_log_query
from condortui.cli.snapshot import _anonymized
from condortui.export import bundle
from condortui.model.answer import Answer, Question
from condortui.model.intake import Chunk, HostReport, Link
from condortui.model.settings import Settings
from condortui.sources.hub import Hub
from condortui.sources.saved.bundle import read_bundle
from condortui.sources.saved.members import of_file
from condortui.sources.saved.replay import replay
from condortui.views.report import report
from tests import dags
from tests import replies as said
from tests.export.reading import ROOT, TOKEN, exported
from tests.helpers import as_json, dated, engine_of, finding, kinds, numbered, problems, read, run, snapshot
from tests.replies import HELD, IDLE, job_ad, slot_ad
from tests.samples import master

VERSION_2 = ROOT / "tests/fixtures/bundle-v2.tar.gz"


def saved(engine, path, earlier=()):
    path.write_bytes(bundle.render(report(engine.pool, "", "saved", engine.now), earlier))
    return path


def edited(path, edit):
    """`edit` changes each reply, as JSON, in place."""
    with tarfile.open(path) as tar:
        files = {member.name: tar.extractfile(member).read() for member in tar}
    with tarfile.open(path, "w:gz") as tar:
        for name, data in files.items():
            if name.startswith("answers/"):
                replies = [json.loads(line) for line in data.splitlines()]
                for reply in replies:
                    edit(reply)
                data = "\n".join(map(json.dumps, replies)).encode()
            info = tarfile.TarInfo(name)
            info.size = len(data)
            tar.addfile(info, io.BytesIO(data))
    return path


def dead_host(settings=None):
    return engine_of(
        {"ep1/MasterLog": master("startd"), "answers": [said.processes("ep1", "10:00:00")]}, settings, raw_cap=1e9
    )


def shape(told):
    findings = sorted((f["kind"], f["active"], len(f["jobs"]), f["caused_by"] is None) for f in told["findings"])
    return findings, sorted(slot["state"] for slot in told["slots"]), sorted(job["status"] for job in told["jobs"])


def test_a_version_2_bundle_opens():
    told = snapshot(VERSION_2)
    roots = {(problem["kind"], problem["hosts"][0]) for problem in problems(told)}
    assert {("daemon-down", "ep2.pool.test"), ("config-error", "ep3.pool.test")} <= roots
    assert sorted(job["status"] for job in told["jobs"]) == ["held", "idle", "idle", "idle", "idle"]


def test_a_bundle_of_a_bundle_says_the_same(tmp_path):
    run("snapshot", VERSION_2, "-o", tmp_path / "again.tgz")
    before, after = snapshot(VERSION_2), snapshot(tmp_path / "again.tgz")
    for part in ("findings", "jobs", "slots", "hosts"):
        assert after[part] == before[part]


def test_a_bundle_keeps_what_is_known_of_each_host(tmp_path):
    engine = dead_host()
    known = HostReport("ep1", Link.SAVED, zone="+00:00", notes=("a note",), incomplete=True, time_format="%d.%m.%Y %T ")
    known = replace(known, not_asked="it has no shell", discovered=True)
    engine.accept(known)
    assert read(saved(engine, tmp_path / "b.tgz")).pool.hosts["ep1"].report == known


def test_a_transient_host_stays_so_in_a_bundle_and_under_another_name(tmp_path):
    assert kinds(as_json(dead_host())) == {"daemon-down"}
    engine = dead_host(Settings(transient=("ep*",)))
    assert kinds(snapshot(saved(engine, tmp_path / "b.tgz"))) == set()
    assert kinds(as_json(_anonymized(engine, None, keep_text=True)[0])) == set()


def test_a_big_bundle_is_read_in_its_own_time_format(tmp_path):
    line = "25.12.2026 10:00:00 slot{}: Changing state: Owner -> Unclaimed\n"
    filler = numbered(0, 70_000).replace("12/25/26", "25.12.2026")
    text = filler + line.format(1) + filler + line.format(2) + filler
    engine = engine_of({"ep1/StartLog": text}, Settings(time_format="%d.%m.%Y %H:%M:%S"), raw_cap=1e9)
    assert len(snapshot(saved(engine, tmp_path / "b.tgz"))["slots"]) == 2


def test_a_replay_gives_every_answer_at_its_time(tmp_path):
    queues = [said.queue("ap1", time, job_ad("1.0", IDLE, "09:00:00")) for time in ("10:00:01", "10:00:03")]
    engine = engine_of({"ap1/SchedLog": "10:00:00 a\n10:00:02 b\n10:00:04 c", "answers": queues}, raw_cap=1e9)
    path = saved(engine, tmp_path / "b.tgz", [queue.reply for queue in queues])
    hub = Hub("", "recording")
    replay(hub, read_bundle(of_file(path).members), speed=1e6)
    played = list(iter(lambda: hub.take(0), None))
    assert [type(delivery) for delivery in played] == [HostReport, Chunk, Answer, Chunk, Answer, Chunk]
    assert [delivery for delivery in played if isinstance(delivery, Answer)] == queues


def test_replies_are_masked_again_when_a_bundle_is_opened(tmp_path):
    answers = [said.config("ep1", "10:00:00", DB_PASSWORD="hunter2", START=f"\x1b[2J {TOKEN}")]
    engine = engine_of({"ep1/MasterLog": master("startd"), "answers": answers}, raw_cap=1e9)
    config = read(saved(engine, tmp_path / "b.tgz")).pool.hosts["ep1"].answers.config
    assert (config.value("DB_PASSWORD"), config.value("START")) == ("***", "␛[2J ***")


@pytest.mark.parametrize(
    "damage", [{"at": "noon"}, {"at": 1e300}, {"at": float("nan")}, {"status": float("inf")}, {"columns": 3}]
)
def test_a_damaged_reply_is_reported(tmp_path, damage):
    result = run("snapshot", edited(saved(dead_host(), tmp_path / "b.tgz"), lambda reply: reply.update(damage)))
    assert result.exit_code == 2 and "damaged bundle: cannot read answers/ep1/replies.jsonl" in result.stderr


def test_a_question_of_a_later_release_is_left_out(tmp_path):
    path = edited(saved(dead_host(), tmp_path / "b.tgz"), lambda reply: reply.update(question="weather"))
    assert not read(path).pool.hosts["ep1"].answers


def test_a_real_pools_answers_are_anonymized_and_diagnose_the_same(tmp_path):
    text = exported(VERSION_2, "bundle", "--anonymize")
    assert re.findall(r"alice|pool\.test|192\.0\.2\.|\b(?:ap[12]|ep[123]|cm)\b", text) == []
    run("snapshot", VERSION_2, "--anonymize", "-o", tmp_path / "public.tgz")
    assert shape(snapshot(tmp_path / "public.tgz")) == shape(snapshot(VERSION_2))


def test_names_that_only_answers_have_are_anonymized(tmp_path):
    config = said.config(
        "scheduler",
        "10:00:00",
        UID_DOMAIN="physics.campus",
        FLOCK_TO="gandalf, frodo.shire:9618",
        ALLOW_WRITE="*.chem.uni 198.51.100.* erin@*/samwise",
        QUEUE_SUPER_USERS="root, frank",
        START='Owner =?= "grace"',
    )
    job = job_ad("1.0", HELD, "09:00:00", Owner="carol", Cmd="/home/carol/thesis/run.sh", HoldReason="by\\ncarol")
    waiting = job_ad("2.0", IDLE, "09:00:00", Requirements='TARGET.Machine == "pippin"', LastRemoteHost="slot1@merry")
    queue = said.queue("scheduler", "10:00:00", job, waiting)
    queue = said.answer_to(replace(queue.reply, output=queue.reply.output.replace("\\\\n", "\\n")))
    ads = [said.daemon_ad("Scheduler", "scheduler", "10:00:00"), slot_ad("legolas.lan", "10:00:00", RemoteOwner="dave")]
    answers = [config, queue, said.collector("scheduler", "10:00:00", *ads)]
    answers.append(said.known_hosts("scheduler", "10:00:00", "boromir", "09:00:00"))
    engine = engine_of({"scheduler/MasterLog": master("schedd"), "answers": answers}, raw_cap=1e9)
    path = saved(engine, tmp_path / "b.tgz")
    hidden = "physics|gandalf|frodo|shire|chem|198.51|erin|samwise|frank|grace|carol|thesis|pippin|merry|legolas|dave|boromir"
    assert re.findall(hidden, exported(path, "bundle", "--anonymize")) == []
    run("snapshot", path, "--anonymize", "-o", tmp_path / "public.tgz")
    (host,) = read(tmp_path / "public.tgz").pool.hosts.values()
    assert not host.answers.failures
    assert (len(host.answers.collector.value.daemons), len(host.answers.to(Question.QUEUE).value)) == (1, 2)


def test_the_census_lines_of_a_version_1_bundle_are_still_read(tmp_path):
    log = {"file": "condor_status", "path": "logs/ep1/condor_status", "written": 1798192800}
    host = {"name": "ep1", "named": True, "link": "saved", "error": None, "seen": None, "zone": "UTC", "skew": 0}
    manifest = {"format_version": 1, "hosts": [host | {"unreadable": {}, "partial": [], "logs": [log]}]}
    census = "1798192800 Slot slot7@ep1 Unclaimed Idle 1798190000 Static undefined undefined\n"
    with tarfile.open(tmp_path / "b.tgz", "w:gz") as tar:
        for name, text in {"condortui-bundle.json": json.dumps(manifest), log["path"]: census}.items():
            info = tarfile.TarInfo(name)
            info.size = len(text)
            tar.addfile(info, io.BytesIO(text.encode()))
    assert [slot["state"] for slot in snapshot(tmp_path / "b.tgz")["slots"]] == ["Unclaimed"]


def test_the_end_of_a_dags_log_is_kept_and_anonymized(tmp_path):
    history = dags.history()
    log = dated(dags.start() + dags.end(["align"], done=1, total=3))
    tail = said.answered("ap1", dag_log_query(history.value[0]), "10:01:01", log)
    engine = engine_of({"ap1/MasterLog": master("schedd"), "answers": [history, tail]}, raw_cap=1e9)
    path = saved(engine, tmp_path / "b.tgz")
    assert re.findall("alice|ep2", exported(path, "bundle", "--anonymize")) == []
    run("snapshot", path, "--anonymize", "-o", tmp_path / "public.tgz")
    for kept in (path, tmp_path / "public.tgz"):
        assert ".dag.rescue001" in finding(snapshot(kept), "dag-failed")["advice"]
