import pytest

from condortui.model.finding import Scope
from condortui.model.logs.kinds import Severity
from condortui.model.recognition import recognised
from tests.alerts.stage import found

HOSTS = ("ap1", "ep2", "ep3")


def fits(old, new, **more):
    return recognised(old, HOSTS, [found("A", summary=new, hosts=HOSTS, **more)]) is not None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("ap1 could not start job ap1#1.0 on ep2", "ap1 could not start 1,200 jobs on ep2 and ep3"),
        ("Job ap1#1.0 was held: the lab is closed", "3 jobs were held: the lab is closed"),
        (
            "Job ap1#1.0 of alice cannot start: it asks for 900 GB of disk; the largest slot has 78 GB",
            "2 jobs of alice and bob cannot start: each asks for 1.5 TB of disk; the largest slot has 77 GB",
        ),
        (
            "The schedd on ap1 died: corrupt record 3 inside…",
            "The schedd on ap1 keeps dying: corrupt record 20 inside it, twice",
        ),
        (
            "2 jobs were held: cannot open '/home/alice/out.2'",
            "3 jobs were held, for example: cannot open '/home/alice/out.7'",
        ),
    ],
)
def test_what_changes_while_a_problem_lasts_is_left_aside(old, new):
    assert fits(old, new) and fits(new, old)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The schedd on ap1 died", "The startd on ap1 died"),
        ("The schedd on ap1 died", "The schedd on ap1 died on SIGSEGV"),
        ("ap1 cannot connect to ep2", "ep2 cannot connect to ap1"),
        ("ep2 is missing from the pool", "ep3 is missing from the pool"),
        ("ep3 is missing from the pool", "ep3 is missing from the pool: it has the same name as ep2"),
        ("ap1 is out of disk space in /data1", "ap1 is out of disk space in /data2"),
        ("No slot matches 2 jobs of user1", "No slot matches 2 jobs of user2"),
        ("No slot matches 2 jobs of jame", "No slot matches 2 jobs of james"),
        ("2 jobs cannot start: each asks for 9 GB of disk", "2 jobs cannot start: each asks for 9 GB of memory"),
        ("2 jobs cannot start: no slot meets Rack == 7", "2 jobs cannot start: no slot meets Rack == 8"),
        ("2 jobs failed: each exited with status 1", "2 jobs failed: each exited with status 2"),
        ("ep2 refuses claims: DENY_DAEMON lists 192.0.2.11", "ep2 refuses claims: DENY_DAEMON lists 192.0.2.12"),
    ],
)
def test_any_other_difference_makes_another_problem(old, new):
    assert not fits(old, new) and not fits(new, old)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("ep2 sits idle: START on ep2 is false", "4 cores on ep2 take no jobs: START is false"),
        ("The startd on ep2 no longer runs: DAEMON_LIST leaves it out", "ep2 runs no startd: DAEMON_LIST lacks STARTD"),
        ("The collector on ap1 is not in DAEMON_LIST", "ap1 runs no collector: DAEMON_LIST lacks COLLECTOR"),
        (
            "The pool has no negotiator: DAEMON_LIST on ap1 lacks NEGOTIATOR",
            "ap1 runs no negotiator: DAEMON_LIST lacks NEGOTIATOR",
        ),
        (
            "The master on ap1 has not started a negotiator",
            "The negotiator on ap1 is not running: the master has not started it",
        ),
        ("The collector on ap1 was stopped on purpose, with its master", "HTCondor on ap1 was stopped on purpose"),
        ("The negotiator on ap1 was stopped", "The negotiator on ap1 was stopped on purpose, and is still down"),
        (
            "2 jobs started on ep3 with no recorded end on ep2",
            "2 jobs started again on ep3, with no recorded end of their run on ep2",
        ),
    ],
)
def test_a_summary_may_have_been_reworded(old, new):
    assert fits(old, new)
    assert not fits(old, new.replace("ap1", "ep3").replace("ep2", "ap1"))


def test_a_summary_may_have_lost_its_clue():
    old, new = "ap1 could not start 3 jobs on ep2: user not…", "ap1 could not start 4 jobs on ep2"
    assert fits(old, new, clues=("The starter on ep2 logged: user not found",))
    assert not fits(old, new, clues=("The startd on ep2 restarted.",))


def test_a_jobs_own_problem_that_names_no_owner_is_known_by_the_job():
    old, new = "Job ap1#1.0 ran out of memory on ep2", "2 jobs ran out of memory on ep2"
    assert fits(old, new, scope=Scope.JOB, jobs=("ap1#1.0", "ap1#1.1"))
    assert not fits(old, new, scope=Scope.JOB, jobs=("ap1#2.0", "ap1#2.1"))


def test_of_two_that_fit_equally_well_neither_is_taken():
    error, warning = found("A"), found("B", severity=Severity.WARNING)
    assert recognised(error.summary, error.hosts, [error, warning]) is None
    assert recognised(error.summary, error.hosts, [error, warning], Severity.WARNING) is warning
