import pytest

from condortui.model.logs.log_type import Format
from condortui.model.logs.registry import LOG_TYPES
from condortui.parse.catalogue import OWN, common
from condortui.parse.paste.recognise import writer_of

DAEMON_LOGS = [log_type for log_type in LOG_TYPES if log_type.format is Format.DAEMON_LOG]


@pytest.mark.parametrize("log_type", [t for t in DAEMON_LOGS if t.subsystem], ids=lambda log_type: log_type.daemon)
def test_a_banner_names_its_daemon(log_type):
    assert writer_of("", f"** condor_x (CONDOR_{log_type.subsystem}) STARTING UP") == log_type.daemon


def test_a_daemons_own_messages_are_never_taken_for_anothers():
    for log_type in DAEMON_LOGS:
        for message in OWN.get(log_type.daemon, ()):
            if message.example.startswith("Got SIG") or message.example.startswith('ERROR "'):
                continue
            assert writer_of("", message.example) == log_type.daemon, message.example


def test_no_daemon_claims_the_lines_that_all_of_them_write():
    for message in (common.VERSION, common.ADDRESS, *common.AUTHORIZATION, *common.AUTHENTICATION, *common.NETWORK):
        assert writer_of("", message.example) is None, message.example


@pytest.mark.parametrize(
    ("tags", "body", "writer"),
    [
        ("(35.0) (4653): ", "anything", "shadow"),
        ("", "slot1_3[35.0]: anything", "startd"),
        ("(pid:81) ", "Phase 2:  Performing accounting ...", "negotiator"),
        ("", "JobRouter: Checking for candidate jobs.", "jobrouter"),
        ("", "Got SIGTERM. Performing graceful shutdown.", None),
        ("", 'ERROR "no directory" at line 1 in file x', None),
    ],
)
def test_lines_that_are_known_by_their_words(tags, body, writer):
    assert writer_of(tags, body) == writer
