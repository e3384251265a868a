"""Why jobs are idle. The bundles are of live pools, one of each version, that held ten reasons at once."""

from dataclasses import replace

import pytest

from condortui.answers.reading import answer_to
from condortui.model.answer import Question
from condortui.model.condor.analysis import Analysis, SlotFit
from condortui.state.idle.misfits import Refusal, misfit_of
from tests import replies
from tests.conftest import RECORDINGS
from tests.helpers import as_json, diagnose, engine_of, problems, read, run, snapshot
from tests.views.answered import listed_jobs

BUNDLES = {version: RECORDINGS.parent / f"fixtures/idle-{version}.tar.gz" for version in ("23", "25")}
VERDICTS = {
    "1.0": "Idle: it asks for 900 GB of memory; the largest slot has 4 GB.",
    "1.1": "Idle: it asks for 900 GB of memory; the largest slot has 4 GB.",
    "2.0": "Idle: it asks for 1 GPU; no slot has any.",
    "3.0": "Idle: it asks for 64 CPUs; the largest slot has 8 CPUs.",
    "4.0": "Idle: it needs HasMatlb, which no slot has; the nearest is HasMatlab.",
    "5.0": 'Idle: it needs OpSys "LINUXX"; the nearest is "LINUX".',
    "6.0": "Idle: HasMatlab holds only on ep2, and it asks for 1.5 GB of memory; the largest slot there has 1 GB.",
    "7.0": "Idle: START on ep3 needs TARGET.RequestMemroy <= 2048, and the job has no RequestMemroy.",
    "8.0": "Idle: its own start time is in 119 min.",
    "9.0": "Idle: MATLAB_LIMIT on cm is 0.",
}


def verdicts(told):
    return {job["id"].removeprefix("ap1#"): job["verdict"] for job in told["jobs"]}


def after(change):
    """The pool of one bundle, after one more answer. `change` makes it from what the pool knows."""
    engine = read(BUNDLES["25"])
    engine.accept(change(engine.pool))
    engine.settle()
    return as_json(engine)


def edited(pool, host, question, old, new):
    reply = pool.hosts[host].answers.to(question).reply
    assert old in reply.output
    return answer_to(replace(reply, output=reply.output.replace(old, new), at=reply.at + 1))


@pytest.mark.parametrize("version", BUNDLES)
def test_each_job_has_its_own_reason(version):
    assert verdicts(snapshot(BUNDLES[version])).items() >= VERDICTS.items()


def test_a_job_that_waits_for_busy_slots_is_told_who_holds_them():
    verdict = verdicts(snapshot(BUNDLES["23"]))["11.0"]
    assert verdict == "Idle: the slots that suit it are full: bob holds 4 of 4 cores."


@pytest.mark.parametrize("version", BUNDLES)
def test_problems_are_grouped_by_reason_and_innocent_reasons_are_none(version):
    found = problems(snapshot(BUNDLES[version]))
    alone = [[f"ap1#{number}.0"] for number in (2, 3, 4, 5, 6, 7, 9)]
    assert sorted(one["jobs"] for one in found) == [["ap1#1.0", "ap1#1.1"], *alone]
    assert [one["scope"] for one in found] == ["pool", "pool", *["job"] * 6]


def test_a_refusal_names_the_host_and_the_place_of_its_start():
    first = next(one for one in problems(snapshot(BUNDLES["25"])) if one["jobs"] == ["ap1#7.0"])
    assert first["hosts"][0] == "ep3"
    assert "RequestMemroy may be a misspelling of RequestMemory" in first["advice"]
    assert [(one["knob"], one["file"], one["line"]) for one in first["config"]] == [
        ("START", "/etc/condor/config.d/50-drill.conf", 1)
    ]


def test_where_the_schedd_flocks_no_fit_is_only_a_verdict():
    told = after(lambda pool: replies.config("ap1", "21:41:53", "MASTER SCHEDD", FLOCK_TO="other.example.org"))
    assert [one["jobs"] for one in problems(told)] == [["ap1#9.0"]]
    assert verdicts(told)["2.0"].endswith("It may still run in another pool, or on a glidein.")


def test_an_analysis_does_not_outlive_an_edit_of_its_job():
    told = after(lambda pool: edited(pool, "ap1", Question.QUEUE, "\t921600\t", "\t64\t"))
    assert "900 GB" not in verdicts(told)["1.0"]


def test_an_anonymized_bundle_gives_the_same_reasons_without_the_names(tmp_path):
    run("snapshot", BUNDLES["25"], "--anonymize", "-o", tmp_path / "hidden.tar.gz")
    engine = read(tmp_path / "hidden.tar.gz")
    kept = repr([host.answers.replies() for host in engine.pool.hosts.values()])
    assert [name for name in ("ep3", "pool.test", "alice", "ap1") if name in kept] == []
    found = problems(as_json(engine))
    assert len(found) == 8
    assert sum("<= 2048, and the job has no RequestMemory" in one["summary"] for one in found) == 1


def test_only_the_jobs_that_a_dead_host_could_run_hang_beneath_it():
    told = after(lambda pool: replies.processes("ep2", "21:42:30"))
    dead, *others = problems(told)
    assert dead["summary"] == "HTCondor is not running on ep2"
    waiting = [one for one in told["findings"] if one["caused_by"] == dead["id"] and one["kind"] == "job-waiting"]
    assert [one["jobs"] for one in waiting] == [["ap1#10.3"]]
    assert len(others) == 8


def test_a_pool_with_free_cores_is_not_called_full():
    verdicts = {job["id"]: job["verdict"] for job in as_json(listed_jobs())["jobs"]}
    assert verdicts["ap1#4.0"] == "Idle: no slot with free cores has 4 GB of memory free."


@pytest.mark.parametrize("state", ["Matched", "Preempting", "Claimed"])
def test_a_slot_whose_ad_has_no_start_for_now_refuses_nobody(state):
    slot = SlotFit("ep2", state, "undefined", accepts=False, unmet=frozenset(), refusals=(), values={})
    analysis = Analysis(("true",), (slot,), {}, (), ())
    assert misfit_of(analysis) is None
    assert misfit_of(analysis._replace(slots=(slot._replace(state="Unclaimed"),))) == Refusal("undefined", None)


def test_a_host_that_is_kept_for_other_jobs_is_named_in_the_verdict_and_is_no_problem():
    told = diagnose(replies.refused_while_others_are_full('TARGET.Owner == "carol"'))
    assert problems(told) == []
    assert verdicts(told)["1.0"] == (
        "Idle: START on ep3 refuses it; otherwise the slots that suit it are full: bob holds 1 of 1 cores."
    )


@pytest.mark.parametrize(("last_state", "kinds"), [("Claimed", []), ("Unclaimed", ["no-match"])])
def test_rejections_in_a_pool_too_big_to_analyse_are_a_problem_only_while_a_slot_is_free(last_state, kinds):
    rejection = "Rejected 1.0 alice@pool <192.0.2.11:9618?alias=ap1>: no match found"
    log = "".join(f"09:5{minute}:00 {rejection}\n" for minute in range(10))
    told = diagnose({"cm/MatchLog": log, "answers": replies.too_big_to_analyse(last_state)})
    assert [found["kind"] for found in problems(told)] == kinds


def test_the_rejections_of_the_first_job_stand_for_those_like_it_whatever_order_they_come_in():
    rejection = "Rejected 1.9 alice@pool <192.0.2.11:9618?alias=ap1>: no match found"
    engine = engine_of({"cm/MatchLog": "".join(f"09:5{minute}:00 {rejection}\n" for minute in range(10))})
    alike = [replies.job_ad(number, replies.IDLE, "09:00:00") for number in ("1.10", "1.11")]
    for ads in (alike, [*alike, replies.job_ad("1.9", replies.IDLE, "09:00:00")]):
        engine.accept(replies.queue("ap1", "10:00:00", *ads))
        engine.settle()
    (found,) = problems(as_json(engine))
    assert found["jobs"] == ["ap1#1.9", "ap1#1.10", "ap1#1.11"]


def test_a_users_report_says_why_the_jobs_wait_and_names_nobody_else():
    told = run("snapshot", BUNDLES["23"], "--user", "alice").stdout
    assert "Job ap1#1.0 is idle, like 1 other: it asks for 900 GB of memory; the largest slot has 4 GB." in told
    assert "A problem of the pool affects 2 of these jobs." in told and "bob" not in told


@pytest.mark.parametrize("start", ['TARGET.Owner == "carol"', "TARGET.RequestMemroy < 4000"])
def test_the_reason_for_a_jobs_owner_leaves_out_who_holds_the_slots(start):
    (waiting,) = engine_of(replies.refused_while_others_are_full(start)).pool.waits.values()
    assert waiting.for_its_owner == "START on ep3 refuses it; otherwise the slots that suit it are full"
