"""Nothing that a submitter chooses may decide a cause."""

import pytest

from condortui.model.condor.codes import Errno
from condortui.model.jobs.holds import why_held
from condortui.model.logs.kinds import Kind
from condortui.model.logs.reason import Direction, Side, reason_of
from tests.parse.reading import parse
from tests.samples import held

BAIT = [
    "oom",
    "out of memory",
    "memory limit exceeded",
    "No space left on device",
    "errno 28",
    "Too many open files",
    "unknown host",
    "failed to execute",
    "file transfer",
    "curl_plugin",
    "via condor_hold",
    "Transfer output",
]
MISSING_INPUT = (
    "Transfer input files failure at access point ap1 while sending files to execution point slot1@ep1. Details: "
    "reading from file {}: (errno 2) No such file or directory"
)


def parsed(text, code, subcode=0):
    (event,) = parse(held(text, code, subcode), "job.log")
    return reason_of(event)


@pytest.mark.parametrize("code", [13, 0], ids=["with a code", "with none"])
@pytest.mark.parametrize("bait", BAIT)
def test_words_in_a_path_decide_nothing(bait, code):
    path = f"/home/alice/{bait}/in.dat"
    reason = parsed(MISSING_INPUT.format(path), code, 2)
    assert (reason.stated, reason.inferred) == ({Kind.TRANSFER_FAILED}, set())
    assert (reason.path, reason.errno, reason.plugin, reason.execute_host) == (path, Errno.ENOENT, None, "ep1")
    assert (reason.side, reason.direction, reason.was_asked_for) == (Side.ACCESS_POINT, Direction.INPUT, False)


@pytest.mark.parametrize("code", [6, 0])
@pytest.mark.parametrize("bait", BAIT)
def test_words_in_arguments_decide_nothing(bait, code):
    reason = parsed(f"Failed to execute '/bin/x' with arguments {bait}: (errno=8: 'Exec format error')", code, 8)
    assert (reason.stated, reason.inferred, reason.errno) == ({Kind.EXEC_FAILED}, set(), Errno.ENOEXEC)
    assert reason.plugin is None


@pytest.mark.parametrize("code", [3, 26, 0])
@pytest.mark.parametrize("bait", [*BAIT, "MemoryUsage > RequestMemory"])
def test_words_in_a_policy_expression_decide_nothing(bait, code):
    reason = parsed(f"The job attribute PeriodicHold expression 'Note == \"{bait}\"' evaluated to TRUE", code)
    assert not (reason.stated or reason.inferred or reason.errno or reason.was_asked_for)


@pytest.mark.parametrize(
    ("text", "code", "subcode", "stated", "inferred"),
    [
        ("anything at all", 34, 102, {Kind.OUT_OF_MEMORY}, set()),
        ("anything at all", 3, 102, set(), set()),
        ("Job has gone over memory limit of 128 megabytes.", 34, 0, {Kind.OUT_OF_MEMORY}, set()),
        ("Job used more memory than it requested", 26, 0, set(), {Kind.OUT_OF_MEMORY}),
        ("Job requested much more memory than it used", 26, 0, set(), set()),
        ("MemoryUsage stayed under 5% of the request", 26, 0, set(), set()),
        ("the lab's disk is full today", 3, 0, set(), set()),
        ("writing to file /x/y: (errno 28) No space left on device", 13, 28, {Kind.TRANSFER_FAILED, Kind.DISK_FULL}, set()),
        ("exit (28) from /usr/libexec/condor/curl_plugin: Could not resolve host: x.org", 13, 28, {Kind.TRANSFER_FAILED}, {Kind.NAME_RESOLUTION}),
    ],
)  # fmt: skip
def test_codes_decide_first_and_loose_words_only_infer(text, code, subcode, stated, inferred):
    reason = parsed(text, code, subcode)
    assert (reason.stated, reason.inferred) == (stated, inferred)


def test_holds_in_everyday_words():
    too_long = parsed("The job exceeded allowed execute duration of 0+00:00:10", 47)
    assert why_held(too_long) == "it ran longer than its allowed 10 s"
    assert why_held(parsed("via condor_hold (by user alice)", 1)) == "alice ran condor_hold"
