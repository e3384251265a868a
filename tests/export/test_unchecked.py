"""A report never claims more than was checked."""

import pytest

from condortui.export.check import CRITICAL, OK, UNKNOWN, check
from condortui.model.intake import HostReport, Link
from condortui.model.settings import Settings
from condortui.views.report import report
from tests import replies as said
from tests.export.reading import rendered
from tests.export.test_words import FOR_PEOPLE, as_read
from tests.helpers import as_json, run
from tests.samples import master
from tests.views.answered import NO_CONDOR_Q, SLOT, TIME, access_point, answering


def checked(engine):
    return check(report(engine.pool, "", "live", engine.now))


@pytest.mark.parametrize("form", [*FOR_PEOPLE, "json"])
def test_hosts_that_fail_alike_share_one_note(form):
    engine = answering(*(answer for n in range(1, 12) for answer in access_point(f"ap{n}")))
    page = as_read(engine, form)
    assert f"ap1, ap2 and 9 more: {NO_CONDOR_Q}" in page and page.count("could not check") == 1
    assert "No problems." not in page


def test_a_failed_question_is_unknown_until_it_is_answered():
    engine = answering(*access_point("ap1"))
    assert checked(engine) == (UNKNOWN, f"CONDOR UNKNOWN - ap1: {NO_CONDOR_Q} | errors=0 warnings=0 unseen=0")
    assert as_json(engine)["hosts"][0]["unchecked"] == [
        {"what": "the job queue", "why": "condor_q is not installed, or not on the PATH"}
    ]
    assert 'condortui_host_unchecked{host="ap1",what="the job queue"} 1' in rendered(engine, "prometheus")
    engine.accept(said.queue("ap1", "10:00:10"))
    engine.settle()
    assert checked(engine) == (OK, "CONDOR OK - no active problems on 1 host | errors=0 warnings=0 unseen=0")
    assert "No problems." in rendered(engine, "text")


def test_an_error_outranks_a_failed_question():
    status, line = checked(answering(*access_point("ap1"), said.processes("ep1", TIME), said.config("ep1", TIME)))
    assert status == CRITICAL and NO_CONDOR_Q in line


@pytest.mark.parametrize(
    "answers",
    [
        access_point("ap1", "master"),
        access_point("ap1", frozen=["schedd"]),
        [*access_point("ap1"), said.broken_config("ap1", "10:00:01")],
    ],
    ids=["down", "suspended", "broken config"],
)
def test_a_failure_that_a_finding_explains_is_not_told_twice(answers):
    told = as_json(answering(*answers, logs={"ap1/MasterLog": master("schedd")}))
    assert told["findings"][0]["active"] and told["notes"] == told["hosts"][0]["unchecked"] == []


def test_a_host_that_is_never_asked_gives_only_a_note():
    sftp = HostReport("ep1", Link.LIVE, not_asked="the login allows only SFTP")
    engine = answering(said.queue("ap1", TIME), logs={"ep1/StartLog": SLOT}, reports=[sftp])
    note = "ep1: could not check daemons, config or queues: the login allows only SFTP"
    status, line = checked(engine)
    assert status == OK and f"no active problems in what could be checked; {note} |" in line
    assert as_json(engine)["notes"] == [note]


def test_saved_logs_give_a_note_and_keep_standard_error_quiet(recorded):
    note = "could not check daemons, config or queues: there are only saved logs"
    text, line = run("snapshot", recorded("healthy")), run("snapshot", recorded("healthy"), "--check")
    assert f"Note: {note}" in text.stdout
    assert "No problems in the logs that were read." in rendered(answering(logs={"ep1/StartLog": SLOT}), "text")
    assert line.stdout.startswith(f"CONDOR OK - no active problems in the logs that were read; {note} |")
    assert text.stderr == line.stderr == ""


@pytest.mark.parametrize(
    ("discovered", "withdrew", "transient", "link", "unseen"),
    [
        (True, True, (), Link.FAILED, 0),
        (True, False, (), Link.FAILED, 1),
        (False, True, (), Link.FAILED, 1),
        (False, False, ("cloud?",), Link.LOST, 0),
        (True, True, ("cloud?",), Link.LIVE, 1),  # It is there, and its logs cannot be read.
    ],
)
def test_a_host_that_is_away_by_design_is_not_unseen(discovered, withdrew, transient, link, unseen):
    engine = answering(
        *said.central_manager(TIME),
        said.known_hosts("cm", TIME, "cloud1.pool.test", "09:50:00", withdrew),
        reports=[HostReport("cloud1.pool.test", link, "refused", discovered=discovered)],
        settings=Settings(transient=transient),
    )
    status, line = checked(engine)
    assert line.endswith(f"unseen={unseen}") and (status == OK) == (unseen == 0)
    assert "1/2 hosts read" in rendered(engine, "text")
