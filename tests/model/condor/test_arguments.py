"""Places that the planted pool cannot show: other runtimes, other versions, other formats, and mails."""

import re

import pytest

from condortui.model.jobs.arguments import LEFT_OUT, without_arguments
from condortui.sources.unexpected import masked
from tests.helpers import run


@pytest.mark.parametrize(
    "text",
    [
        "Runnning: /usr/bin/docker «create -e A=b debian:12 ./run -p c»",
        "Non zero return code 65280 from singularity test of /usr/bin/apptainer «test a.sif ./run -p c»",
        "About to exec Post script: /opt/post «-p c»",
        r"About to exec /opt/my\ tool «-p c»",
        "JavaProc: Args=«-Dp=c Main»",
        'Unterminated double-quote. The full value for STARTER_JOB_ENVIRONMENT: "«A=b»"',
        '    <a n="Arguments"><s>«-p c»</s></a>',
        '{"Args": "«-p \\"c\\"»", "Cluster": 1}',
        '[ Environment = "«A=b; B=c»"; Cpus = 1 ]',
        'REQUIREMENTS true EVALSET Environment «strcat(Environment, " A=b")» SET Rank 1',
        "Failed to execute '/a' with arguments «b: (errno=1: c»: (errno=2: 'No such file or directory')",
        "Failed to execute '/a' with arguments «b\n  c»: invalid interpreter (/d) specified",
        "Failed to execute '/a' with arguments «b and the line was cut»\n...\n007 (1.0.0) : (errno=2: 'x')",
    ],
)
def test_only_the_arguments_go(text):
    left = re.sub("«.*»", LEFT_OUT, text, flags=re.DOTALL)
    assert without_arguments(re.sub("[«»]", "", text)) == left
    assert without_arguments(left) == left


@pytest.mark.parametrize(
    "text",
    [
        "Running: /usr/bin/condor_rm -const DAGManJobId==1",
        "About to exec /bin/true \nthe next line",
        'Args = ""',
        "STARTER_SETS_HOME_ENV = false",
        "Requirements = Args =!= undefined && Env == 1",
    ],
)
def test_what_is_no_argument_stays(text):
    assert without_arguments(text) == text


def test_a_line_that_a_mail_wrapped_loses_all_its_arguments():
    mail = (
        "Hi,\nStarterLog.slot1:\n> 12/25/26 10:00:00 Starting a VANILLA universe job with ID: 1.0\n"
        "> 12/25/26 10:00:00 About to exec /var/lib/condor/execute/dir_7/tool -p first\n> -q second\n"
        "> 12/25/26 10:00:00 Create_Process succeeded, pid=40\n"
    )
    printed = run("events", "--all", "-", input=mail).stdout
    assert f"tool {LEFT_OUT}" in printed and "second" not in printed


def test_the_debug_log_has_none():
    assert masked("ValueError: About to exec /bin/tool -p word") == f"ValueError: About to exec /bin/tool {LEFT_OUT}"


def test_a_line_that_is_quoted_only_for_being_the_last_loses_its_arguments(tmp_path):
    (tmp_path / "MasterLog").write_text(
        "12/25/26 10:00:00 Daemon Args: -p hunter2\n"
        "12/25/26 10:00:00 **** condor_master (condor_MASTER) pid 40 EXITING WITH STATUS 4\n"
    )
    printed = run("snapshot", "--format", "json", tmp_path).stdout
    assert f"Daemon Args: {LEFT_OUT}" in printed and "hunter2" not in printed
