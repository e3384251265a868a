"""The readers, on what HTCondor 23.9 and 25.14 really printed to an unprivileged login."""

import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

from condortui.answers.reading import answer_to
from condortui.model.answer import Question, Reply
from condortui.model.condor.ads import AdType
from condortui.model.condor.codes import JobStatus
from condortui.model.condor.processes import Process

FOLDER = Path(__file__).with_name("recorded")


def recorded_replies(version):
    saved = json.loads((FOLDER / f"htcondor-{version}.json").read_text())
    return {
        name: Reply(**one | {"question": Question(one["question"]), "columns": tuple(one["columns"])})
        for name, one in saved.items()
    }


@pytest.fixture(params=[23, 25])
def replies(request):
    return recorded_replies(request.param)


def value_of(reply):
    answer = answer_to(reply)
    assert answer.failure is None
    return answer.value


def test_processes(replies):
    processes = value_of(replies["processes"])
    assert set(processes.by_name) == {"master", "procd", "shared_p", "startd"}
    assert processes.of("shared_port")[0].pid == "12" and not processes.of("schedd")
    assert 0 < processes.of("master")[0].age <= processes.uptime


def test_a_jobs_own_daemons_and_zombies_do_not_count(replies):
    more = "900 4711 4711 00:05 S condor_schedd\n901 0 00:05 Z condor_collecto\n902 0 1-02:03:04 T condor_negotiat\n"
    processes = value_of(replace(replies["processes"], output=replies["processes"].output + more))
    assert not processes.of("schedd") and not processes.of("collector")
    assert processes.of("negotiator") == (Process("902", 93784, is_frozen=True),)


def test_where_processes_are_hidden_the_master_is_believed(replies):
    assert set(value_of(replies["processes-hidden"]).by_name) == {"master", "shared_port", "startd"}
    assert value_of(replies["processes-hidden-killed"]).by_name == {}
    assert value_of(replies["processes-hidden-stopped"]).by_name == {}


def test_hidden_processes_and_a_silent_master_prove_nothing(replies):
    assert "did not answer" in answer_to(replace(replies["processes-hidden"], output="owner 100\n")).failure


def test_config(replies):
    config = value_of(replies["config"])
    assert config.words("DAEMON_LIST") == ["MASTER", "STARTD"]
    assert config.get("NUM_CPUS")[1:5] == ("8", "8", "/etc/condor/config.d/10-pool.conf", 20)
    assert config.get("STARTD_LOG")[1:4] == ("/var/log/condor/StartLog", "$(LOG)/StartLog", None)
    assert "/etc/condor/config.d/10-pool.conf" in config.changed


def test_config_that_does_not_parse(replies):
    fault = value_of(replies["config-broken"]).fault
    assert (fault.file, fault.line) == ("/etc/condor/config.d/99-bad.conf", 1)
    assert fault.message.startswith("oops is not a valid if condition")


def test_the_collectors_ads(replies):
    ads = value_of(replies["collector"])
    assert ads.machines() == {f"{name}.pool.test" for name in ("cm", "ap1", "ap2", "ep1", "ep2", "ep3")}
    assert {ad.type for ad in ads.daemons} == set(AdType) - {AdType.SLOT}
    assert len(ads.slots) == 7 and all(ad.last_heard for ad in ads.daemons)


def test_a_startds_own_ads(replies):
    (slot,) = value_of(replies["startd"]).slots
    assert (slot.name, slot.slot_type, slot.cpus, slot.total_memory_mb) == ("slot1", "Partitionable", 8, 4096)


def test_the_queue(replies):
    jobs = {job.number: job for job in value_of(replies["queue"])}
    held, running = jobs["1.0"], jobs["2.0"]
    assert (held.status, held.hold_code, held.command) == (JobStatus.HELD, "15", "/bin/sleep 600 --token ***")
    assert (running.status, running.owner, running.slot) == (JobStatus.RUNNING, "alice", "slot1@ep2.pool.test")


def test_factories(replies):
    (factory,) = value_of(replies["factories"])
    assert (factory.cluster, factory.owner, factory.total, factory.pause_reason) == (5, "alice", 50, None)


def test_history():
    assert value_of(recorded_replies(23)["history"]) == ()
    newest = value_of(recorded_replies(25)["history"])[0]
    assert (newest.number, newest.status, newest.exit_code, newest.hold_reason) == (
        "5.10",
        JobStatus.COMPLETED,
        1,
        None,
    )


@pytest.mark.parametrize(("name", "program"), [("queue-no-schedd", "condor_q"), ("collector-down", "condor_status")])
def test_a_daemon_that_is_down_gives_a_failure(replies, name, program):
    answer = answer_to(replies[name])
    assert answer.value is None and answer.failure.startswith(f"{program} failed: Error")


def test_rubbish_never_raises(replies):
    chance = random.Random(11)
    pieces = [
        "\t",
        "\n",
        '"',
        "\\",
        "-",
        "9" * 5000,
        "1e999",
        "nan",
        "undefined",
        "true",
        " = ",
        " # at: ",
        "²",
        "",
        " ",
    ]
    failed = 0
    for _ in range(1500):
        reply = chance.choice(list(replies.values()))
        text = reply.output or reply.error
        for _ in range(chance.randint(1, 5)):
            at = chance.randint(0, len(text))
            text = text[:at] + chance.choice(pieces) + text[at + chance.choice([0, 1, 5, 50]) :]
        question = chance.choice([reply.question, reply.question, *Question])
        error = chance.choice(["", text])
        answer = answer_to(replace(reply, question=question, output=text, error=error, status=chance.choice([0, 0, 1])))
        assert (answer.value is None) == bool(answer.failure)
        failed += 1 if answer.failure else 0
    assert 0 < failed < 1500
