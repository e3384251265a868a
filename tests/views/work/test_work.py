"""The admin's daily questions, as the text report answers them."""

import re

import pytest

from condortui.export import text
from condortui.views.jobs import JobName
from condortui.views.report import report
from condortui.views.work.user_report import user_report
from tests import replies as said
from tests.dags import dagman_ad
from tests.helpers import engine_of
from tests.replies import COMPLETED, IDLE, RUNNING, epoch, job_ad

TIME = "10:00:00"


def report_of(*answers, job=None, **logs):
    engine = engine_of({"answers": answers, **{name.replace("_", "/"): log for name, log in logs.items()}})
    return report(engine.pool, "", "saved", engine.now, job=job and JobName(job))


def told(*answers, **more):
    return re.sub(" +", " ", text.render(report_of(*answers, **more)))


def ran(number, **more):
    usual = {"JobCurrentStartDate": epoch("09:00:00"), "RequestCpus": 4, "RequestMemory": 8192, "JobBatchName": "fit"}
    return job_ad(number, COMPLETED, "09:30:00", **usual | {"CpusUsed": 1.1, "MemoryUsage": 700, "ExitCode": 0} | more)


def account(name, **more):
    return {"MyType": "Accounting", "Name": name, **more}


def test_a_batch_gets_the_request_that_would_fit_its_runs():
    history = said.history("ap1", TIME, ran("1.0"), ran("1.1"), ran("1.2", MemoryUsage=1000), ran("2.0", Owner="bob"))
    assert "alice 3 1.1 of 4 10% of 8 GB 11 GB-h" in told(history)
    assert told(history).count("request_cpus = 1 and request_memory = 1280M would fit its 3 past runs") == 1
    whole = report_of(history)
    for_alice = " ".join(user_report("alice", whole.pool, whole.uses))
    assert "asks for 4 cores and 8 GB of memory, and uses 1.1 cores and 800 MB" in for_alice and "bob" not in for_alice


def test_a_batch_has_its_failures_by_exit_status():
    ads = ran("1.0"), ran("1.1", ExitCode=127), ran("1.2", ExitCode=127), ran("1.3", ExitCode=1)
    queue = said.queue("ap1", TIME, job_ad("1.4", IDLE, TIME, JobBatchName="fit"))
    assert "fit alice 1/5 0 1 0 3 failed: 2 with status 127, 1 with status 1" in told(
        queue, said.history("ap1", TIME, *ads)
    )


@pytest.mark.parametrize(
    ("job", "accounts", "why"),
    [
        (
            {},
            [
                account("alice@pool", Priority=50609, PriorityFactor=1e5),
                account("bob@pool", Priority=519, PriorityFactor=1000),
            ],
            "bob holds 4 of 4 cores; alice's priority (50,609) is behind bob's (519), with a factor of 100,000 to 1,000",
        ),
        (
            {"AcctGroup": "physics"},
            [
                account(
                    "physics",
                    IsAccountingGroup=True,
                    EffectiveQuota=2,
                    WeightedResourcesUsed=3,
                    SurplusPolicy="byquota",
                )
            ],
            "physics has 3 cores on a quota of 2",
        ),
    ],
)
def test_an_idle_jobs_verdict_says_what_holds_it_back(job, accounts, why):
    assert why in told(*said.waiting_beside(**job), said.vitals("cm", TIME, *accounts), job="1.0")


def test_a_concurrency_limit_is_added_up_from_the_running_jobs():
    ads = (
        job_ad("1.0", RUNNING, TIME, ConcurrencyLimits="matlab:2"),
        job_ad("2.0", IDLE, TIME, ConcurrencyLimits="matlab"),
    )
    answers = (
        said.processes("cm", TIME, "master", "collector"),
        said.config("cm", TIME, "MASTER COLLECTOR", MATLAB_LIMIT=2),
    )
    answers += (said.queue("ap1", TIME, *ads),)
    assert "matlab 2 2 1" in told(*answers)
    assert "used up the concurrency limit matlab, which is 2" in told(*answers, job="2.0")


@pytest.mark.parametrize(
    ("starts", "more", "outlook"),
    [
        (6, {}, "number 3 of 4 like it. It may start in 13 min to 64 min, to judge by 6 recent starts"),
        (4, {}, "number 3 of 4 like it. No estimate: too few like it"),
        (6, {"DeferralTime": epoch("12:00:00")}, "No estimate: it waits for more than its turn"),
    ],
)
def test_an_estimate_needs_grounds(starts, more, outlook):
    started = [job_ad(f"1.{n}", RUNNING, TIME, JobCurrentStartDate=epoch(f"09:{n}5:00")) for n in range(starts)]
    idle = [job_ad(f"2.{n}", IDLE, "09:00:00", JobPrio=5 if n == 3 else 0, **more) for n in range(4)]
    assert outlook in told(said.queue("ap1", TIME, *started, *idle), job="2.1")


def test_a_running_job_says_when_it_printed_and_how_to_watch_it():
    queue = said.queue("ap1", TIME, job_ad("1.0", RUNNING, "09:00:00", Out="out.txt", Iwd="/home/alice"))
    times = {"JobCurrentStartDate": epoch("09:00:00"), "StatsLifetimeStarter": 3300, "StdoutMtime": epoch("09:10:00")}
    page = told(queue, said.progress("ap1", TIME, "1.0", **times), job="1.0")
    assert "last printed 50 min ago, by a report that is 5 min old" in page
    assert "`condor_tail -f 1.0` on ap1" in page and "Output: /home/alice/out.txt" in page


def test_a_dag_says_where_its_nodes_are():
    ad = dagman_ad() | {"JobStatus": RUNNING, "DAG_NodesTotal": 3, "DAG_NodesDone": 0, "DAG_NodesFailed": 0}
    number = f"{ad['ClusterId']}.0"
    progress = said.progress("ap1", TIME, number, DAG_NodesQueued=0, DAG_NodesPrerun=1, DAGMan_MaxJobs=5)
    page = told(said.queue("ap1", TIME, ad), progress, job=number)
    assert "0 of 3 nodes done, 1 in a PRE script, 2 behind a parent" in page and "at most 5 jobs" in page


def test_a_timeline_folds_what_comes_each_cycle():
    line = "Rejected 1.0 alice@pool <192.0.2.11:9618>: no match found"
    log = "\n".join(f"09:0{minute}:00       {line}" for minute in range(5))
    page = told(said.queue("ap1", TIME, job_ad("1.0", IDLE, "08:00:00")), job="1.0", cm_NegotiatorLog=log)
    assert page.count("rejected: no match found") == 1 and "(5 times since 09:00:00)" in page
