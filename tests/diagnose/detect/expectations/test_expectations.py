import re
from dataclasses import replace

import pytest

from condortui.answers.reading import answer_to
from condortui.diagnose.detect.rules import RULES
from condortui.export.outline import facts
from condortui.model.intake import HostReport, Link
from condortui.views.labels import SHORT_NAMES
from tests import replies as said
from tests.diagnose.detect.expectations import cases
from tests.diagnose.detect.expectations.cases import CASES, TIME, ep1
from tests.helpers import as_json, diagnose, engine_of, finding, kinds, problems, prose


def broken(answers):
    return {found.identity[:2]: found for found in engine_of({"answers": answers}).pool.findings}


@pytest.mark.parametrize("name", CASES, ids="/".join)
def test_each_is_broken_by_its_case_and_not_by_its_near_miss(name):
    breaks_it, nearly = CASES[name]
    found = broken(breaks_it)[name]
    assert found.caused_by is None and found.active and found.answers
    assert found.summary and found.cause and found.advice and "None" not in found.summary + found.cause + found.advice
    assert name not in broken(nearly)


def test_every_expectation_has_a_case():
    assert {(rule.kind, one.variant) for rule in RULES for one in getattr(rule, "expectations", ())} == set(CASES)


@pytest.mark.parametrize(("reason", "is_a_problem"), [("kernel update", True), ("Defrag", False)])
def test_a_drain_of_most_of_the_pool_is_a_problem_unless_it_is_defrags(reason, is_a_problem):
    slot = ep1(State="Drained", Cpus=5, DrainReason=reason, EnteredCurrentActivity=said.epoch("09:55:00"))
    assert ("cores-unusable" in kinds(diagnose({"answers": said.waiting_beside(slot)}))) is is_a_problem


def test_a_false_start_is_information_while_no_job_waits():
    told = diagnose({"answers": said.central_manager(TIME, ep1(FalseStart="false"))})
    assert finding(told, "start-refuses")["severity"] == "info"
    assert told["totals"]["cpus"] == {"in_use": 0, "free": 0, "unusable": {"start_false": 2}, "total": 2}


def test_a_start_that_was_false_when_we_first_looked_has_no_time_of_onset():
    engine = engine_of({"answers": said.central_manager(TIME, ep1(FalseStart="false"))})
    for answer in said.central_manager("10:00:30", ep1(FalseStart="false")):
        engine.accept(answer)
    engine.settle()
    (found,) = engine.pool.findings
    assert (found.first_seen, found.answers[-1].at) == (said.epoch(TIME), said.epoch("10:00:30"))
    assert "began before 10:00:00" in facts(found, SHORT_NAMES)


def test_a_desktop_in_use_is_not_free_and_no_problem():
    start = "KeyboardIdle > 900"
    row = {"Name": "slot1@ep1", "Machine": "ep1", f"start {start}": True, "needs KeyboardIdle": ""}
    told = diagnose(
        {"answers": [*said.waiting_beside(ep1(FalseStart=start)), said.false_start("cm", TIME, start, row)]}
    )
    assert not told["findings"] and told["totals"]["cpus"]["unusable"] == {"start_false": 2}


@pytest.mark.parametrize(("a_peer_has_it", "is_closed"), [(True, True), (False, False)])
def test_an_attribute_that_a_slot_lacks_is_its_own_only_if_a_peer_has_it(a_peer_has_it, is_closed):
    start = "IsWell =?= true"
    rows = [{"Name": "slot1@ep1", "Machine": "ep1", f"start {start}": True}]
    rows += [{"Name": "slot1@ep3", "Machine": "ep3", "needs IsWell": ""}] if a_peer_has_it else []
    answers = [*said.waiting_beside(ep1(FalseStart=start)), said.false_start("cm", TIME, start, *rows)]
    assert (("start-refuses", "closed") in broken(answers)) is is_closed


def test_a_batch_whose_program_has_since_run_well_is_over():
    again = said.job_ad("2.0", said.COMPLETED, "09:59:00", ExitCode=0, QDate=said.epoch("09:58:00"))
    assert not broken([*cases.exits(1, 1, 1), said.history("ap1", TIME, again)])


def test_the_first_jobs_to_end_do_not_speak_for_those_that_still_run():
    running = (said.job_ad(f"1.{n}", said.RUNNING, "09:40:00") for n in range(3, 9))
    assert not broken([*cases.exits(1, 1, 1), said.queue("ap1", TIME, *running)])


def test_jobs_that_are_submitted_one_to_a_cluster_go_together_by_their_program():
    ads = (said.job_ad(f"{n}.0", said.COMPLETED, "09:50:00", ExitCode=2, Cmd="/home/alice/fit") for n in (1, 2, 3))
    told = diagnose({"answers": [said.history("ap1", TIME, *ads)]})
    assert finding(told, "batch-fails")["summary"] == "All 3 jobs of alice's batch fit failed: status 2"


def test_a_sites_own_knob_that_is_not_in_force_is_named_without_its_values():
    processes, config = cases.configured("09:00:00", SITE_WORD="hunter2")
    told = diagnose({"answers": [processes, said.with_running_config(config, "STARTD", SITE_WORD="hunter1")]})
    assert "SITE_WORD" in prose(finding(told, "config-not-applied")) and "hunter" not in str(told)


@pytest.mark.parametrize(
    ("link", "heard", "is_silent"),
    [(Link.LOST, "09:49:00", True), (Link.LOST, "09:51:00", False), (Link.LISTED, "09:49:00", True)],
)
def test_a_host_is_silent_only_if_the_collector_bears_that_out(link, heard, is_silent):
    engine = engine_of({})
    engine.accept(HostReport("ep1", link))
    for answer in said.central_manager(TIME, ep1(LastHeardFrom=said.epoch(heard), State="Claimed")):
        engine.accept(answer)
    engine.settle()
    told = as_json(engine)
    assert [one["summary"] for one in problems(told)] == ["ep1 has gone silent, with 2 cores"] * is_silent
    assert told["totals"]["cpus"]["unusable"] == ({"silent": 2} if is_silent else {})


def test_a_schedd_that_is_slow_now_and_then_does_not_flap():
    engine, is_open = engine_of({}), []
    for minute, seconds in enumerate([0, 6, 0, 6, 6, 6, 6, 0, 6, 0, 0, 0, 0, 0, 0, 0]):
        for answer in (*said.central_manager(TIME), *cases.schedd_answers_after(seconds)):
            engine.accept(answer_to(replace(answer.reply, at=answer.at + 60 * minute)))
        engine.settle()
        is_open.append(any(found.kind == "daemon-struggles" for found in engine.pool.findings))
    assert is_open == [False] * 4 + [True] * 10 + [False] * 2


def test_one_slow_answer_opens_nothing_however_old_it_grows():
    engine = engine_of({})
    for minute, seconds in enumerate([0, 0, 6, None, None]):
        schedds = cases.schedd_answers_after(seconds) if seconds is not None else ()
        for answer in (*said.central_manager(TIME), *schedds):
            engine.accept(answer_to(replace(answer.reply, at=answer.at + 60 * minute)))
        engine.settle()
    assert not any(found.kind == "daemon-struggles" for found in engine.pool.findings)


@pytest.mark.parametrize("has_answered", [False, True])
def test_a_schedd_that_has_never_answered_is_told_at_once_however_long_its_first_question_took(has_answered):
    engine = engine_of({})
    processes, config, quick = cases.schedd_answers_after(0)
    for seconds in (0, 15, 30):
        for answer in (*said.central_manager(TIME), processes, config, *[quick] * has_answered):
            engine.accept(answer_to(replace(answer.reply, at=answer.at + seconds)))
        engine.settle()
    engine.accept(answer_to(replace(quick.reply, at=quick.at + 31, status=None, output="", seconds=10)))
    engine.settle()
    assert any(found.kind == "daemon-struggles" for found in engine.pool.findings) is not has_answered


@pytest.mark.parametrize(("last_line", "said_of_it"), [("09:55:00", ["5 min"]), ("10:00:02", []), (None, [])])
def test_a_schedds_log_is_called_silent_only_if_it_was(last_line, said_of_it):
    processes, config, quick = cases.schedd_answers_after(0)
    late = answer_to(replace(quick.reply, status=None, output="", seconds=10))
    logs = {"ap1/SchedLog": f"{last_line} Got SIGHUP.  Re-reading config files."} if last_line else {}
    told = diagnose({**logs, "answers": [processes, config, late]})
    assert re.findall(r"silent for (.*)\.", finding(told, "daemon-struggles")["cause"]) == said_of_it
