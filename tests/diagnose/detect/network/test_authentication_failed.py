import pytest

from tests import replies
from tests.helpers import diagnose, finding, kinds, problems, prose

ABORTED = "SECMAN: required authentication with negotiator cm.pool.test failed, so aborting command RESCHEDULE."
TIMED_OUT = (
    "AUTHENTICATE:1006:exceeded 1798551363 deadline during authentication"
    "|AUTHENTICATE:1004:Failed to authenticate using FS"
)
REJECTED = (
    "AUTHENTICATE:1003:Failed to authenticate with any method|AUTHENTICATE:1004:Failed to authenticate using IDTOKENS"
)
# The reason is on the next line, after words that differ with each command.
CALLERS = ["Failed to send RESCHEDULE to negotiator cm.pool.test", "Can't reach the negotiator"]


def failing_twice(caller, reason):
    lines = (f"{time} {line}\n" for time in ("10:00:03", "10:00:23") for line in (ABORTED, f"{caller}: {reason}"))
    return diagnose({"ap1/SchedLog": "".join(lines)})


@pytest.mark.parametrize("caller", CALLERS)
def test_a_client_that_timed_out_is_not_told_to_change_its_methods(caller):
    told = failing_twice(caller, TIMED_OUT)
    assert kinds(told) == {"authentication-failed"}
    assert problems(told) == []
    said = prose(finding(told, "authentication-failed"))
    assert "did not finish a handshake" in said
    assert "METHODS" not in said


@pytest.mark.parametrize("caller", CALLERS)
def test_a_client_that_was_rejected_is_told_what_its_method_needs(caller):
    (problem,) = problems(failing_twice(caller, REJECTED))
    assert problem["kind"] == "authentication-failed"
    assert "IDTOKENS needs a token" in problem["advice"]


def claim_fails(server_timed_out_at):
    startd = "startd slot1@ep2.pool.test <192.0.2.22:9618?alias=ep2.pool.test> for alice"
    schedd_log = f"""
        09:59:00 DaemonCore: command socket at <192.0.2.11:9618?alias=ap1.pool.test>
        10:05:00 SECMAN: required authentication with {startd} failed, so aborting command REQUEST_CLAIM.
        10:05:00 Failed to send REQUEST_CLAIM to {startd}: {REJECTED}
    """
    start_log = f"""
        09:59:00 DaemonCore: command socket at <192.0.2.22:9618?alias=ep2.pool.test>
        {server_timed_out_at} DC_AUTHENTICATE: required authentication of 192.0.2.11 failed: {TIMED_OUT}
    """
    told = diagnose({"ap1/SchedLog": schedd_log.rstrip(), "ep2/StartLog": start_log.rstrip()})
    return " ".join(prose(found) for found in told["findings"] if found["kind"] == "authentication-failed")


@pytest.mark.parametrize("time", ["10:05:00", "10:05:20"])
def test_a_failure_that_the_server_logs_as_a_timeout_is_one(time):
    said = claim_fails(server_timed_out_at=time)
    assert "ep2 did not finish a handshake with ap1" in said
    assert "needs a token" not in said


@pytest.mark.parametrize("time", ["10:02:00", "10:08:00"])
def test_a_timeout_at_another_time_excuses_no_failure(time):
    assert "needs a token" in claim_fails(server_timed_out_at=time)


def refused_by_ep2_beside(schedds_own_failure):
    only_fs = REJECTED.replace("IDTOKENS", "FS")
    schedd_log = "09:59:00 DaemonCore: command socket at <192.0.2.11:9618?alias=ap1.pool.test>\n"
    start_log = f"""
        09:59:00 DaemonCore: command socket at <192.0.2.22:9618?alias=ep2.pool.test>
        10:04:00 slot1: Request accepted.
        10:04:00 slot1: Remote owner is alice@pool.test
        10:04:00 slot1: Got activate_claim request from shadow (192.0.2.11)
        10:05:00 DC_AUTHENTICATE: required authentication of 192.0.2.11 failed: {only_fs}
    """
    told = diagnose({"ap1/SchedLog": schedd_log + schedds_own_failure, "ep2/StartLog": start_log.rstrip()})
    return [found["summary"] for found in told["findings"] if "ep2" in found["summary"]]


WITH_EP2 = ABORTED.replace("negotiator cm.pool.test", "startd slot1@ep2.pool.test")


@pytest.mark.parametrize("line", ["", f"10:04:59 {ABORTED}", f"10:01:00 {WITH_EP2}"])
def test_a_daemons_failure_with_another_peer_or_at_another_time_does_not_make_a_users_command_its_own(line):
    assert "ep2 refused a command from ap1 that had no credential" in refused_by_ep2_beside(line)


def test_a_failure_that_the_clients_daemon_logs_too_is_no_users_command():
    assert refused_by_ep2_beside(f"10:05:00 {WITH_EP2}") == ["ap1 cannot authenticate with ep2 (FS)"]


METHODS = "SEC_DEFAULT_AUTHENTICATION_METHODS"


def advice_where_only_fs_was_tried(client, server):
    line = "DC_AUTHENTICATE: required authentication of <192.0.2.22:9618?alias=ep2> failed: " + REJECTED
    log = "".join(f"10:0{minute}:00 {line.replace('IDTOKENS', 'FS')}\n" for minute in range(5))
    configs = [replies.config("ep2", "10:05:00", **client), replies.config("cm", "10:05:00", "MASTER", **server)]
    return finding(diagnose({"cm/CollectorLog": log, "answers": configs}), "authentication-failed")["advice"]


@pytest.mark.parametrize("both", [{}, {METHODS: "FS, IDTOKENS"}, {METHODS: "fs,token"}])
def test_a_method_that_both_allow_is_not_asked_for_again(both):
    advice = advice_where_only_fs_was_tried(both, both)
    assert "IDTOKENS is already allowed on cm and ep2. IDTOKENS needs a token" in advice
    assert "Add " not in advice


@pytest.mark.parametrize(
    ("client", "server", "change"),
    [
        ({METHODS: "FS"}, {METHODS: "FS, IDTOKENS"}, f"IDTOKENS to {METHODS} on ep2,"),
        ({METHODS: "FS, SSL"}, {METHODS: "FS"}, f"SSL to {METHODS} on cm,"),
        ({METHODS: "FS"}, {METHODS: "FS"}, f"IDTOKENS to {METHODS} on ep2 and {METHODS} on cm,"),
        (
            {METHODS: "IDTOKENS", "SEC_CLIENT_AUTHENTICATION_METHODS": "FS"},
            {},
            "IDTOKENS to SEC_CLIENT_AUTHENTICATION_METHODS on ep2,",
        ),
        (
            {},
            {METHODS: "IDTOKENS", "SEC_DAEMON_AUTHENTICATION_METHODS": "FS"},
            "IDTOKENS to SEC_DAEMON_AUTHENTICATION_METHODS on cm,",
        ),
    ],
)
def test_a_method_is_added_only_to_the_list_that_lacks_it(client, server, change):
    assert f"Add {change}" in advice_where_only_fs_was_tried(client, server)


def test_debugging_that_is_on_is_not_asked_for():
    assert "add D_SECURITY" in advice_where_only_fs_was_tried({}, {})
    assert "add D_SECURITY" not in advice_where_only_fs_was_tried({"ALL_DEBUG": "D_SECURITY:2"}, {})
