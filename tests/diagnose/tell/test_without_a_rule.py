"""Each recorded fault as if we had never met it: its rule, its catalogue entries and all notices are taken away.

The recordings that are not listed here lose their host or their line without their rule.
"""

import re
from typing import NamedTuple

import pytest

from condortui.diagnose import diagnosis
from condortui.model.logs.kinds import Kind
from condortui.parse import daemon_log, event_log
from condortui.parse.catalogue.harmless import HARMLESS
from condortui.parse.meaning import Lexicon
from condortui.parse.unfamiliar import Suspects
from tests.helpers import problems, snapshot

KINDS_OF = {
    "connect-failed": {Kind.CONNECT_FAILED},
    "daemon-crash": {Kind.DAEMON_CRASH, Kind.STACK_DUMP, Kind.FATAL_ERROR},
    "daemon-hung": {Kind.DAEMON_HUNG},
    "disk-full": {Kind.DISK_FULL, Kind.CANNOT_LOG},
    "exec-failed": {Kind.EXEC_FAILED},
    "fd-exhaustion": {Kind.FD_EXHAUSTION},
    "job-disconnected": {Kind.JOB_DISCONNECTED, Kind.RECONNECTING, Kind.RECONNECTED, Kind.RECONNECT_FAILED},
    "name-resolution": {Kind.NAME_RESOLUTION},
    "out-of-memory": {Kind.OUT_OF_MEMORY},
    "permission-denied": {Kind.PERMISSION_DENIED, Kind.DENIED_BY_PEER},
    "shadow-exception": {Kind.SHADOW_EXCEPTION, Kind.SHADOW_DIED},
    "transfer-failed": {Kind.TRANSFER_FAILED},
}


class Fault(NamedTuple):
    rule: str
    host: str
    telling: str


FAULTS = {
    "black-hole": Fault("exec-failed", "ep3", "/opt/site/wrapper"),
    "claim-denied": Fault("permission-denied", "ep2", "PERMISSION DENIED"),
    "connect-failed": Fault("connect-failed", "ep2", "No route to host"),
    "daemon-crash": Fault("daemon-crash", "ap1", "signal 11|SIGSEGV"),
    "daemon-hung": Fault("daemon-hung", "ep3", "appears hung|no longer responding"),
    "disk-full": Fault("disk-full", "ep3", "No space left"),
    "exec-failed": Fault("exec-failed", "ep1", "Exec format error"),
    "execute-read-only": Fault("exec-failed", "ep3", "Read-only file system"),
    "fd-exhaustion": Fault("fd-exhaustion", "ap1", "open files|DESCRIPTORS|safety level"),
    "job-disconnected": Fault("job-disconnected", "ep1", "no longer talk|timed out"),
    "name-resolution": Fault("name-resolution", "ep3", "resolve|Name or service|name resolution"),
    "negotiator-denied": Fault("permission-denied", "ap1", "PERMISSION DENIED"),
    "out-of-memory": Fault("out-of-memory", "ep1", "memory"),
    "restart-loop": Fault("exec-failed", "ep3", "/opt/site/wrapper"),
    "shadow-exception": Fault("shadow-exception", "ep3", "lease"),
    "transfer-failed": Fault("transfer-failed", "ep1", "result.dat"),
}


def forget(rule, monkeypatch):
    kinds = {*KINDS_OF[rule], Kind.NOTICE}

    def kept(messages):
        return [message for message in messages if message.kind not in kinds]

    monkeypatch.setattr(diagnosis, "RULES", [other for other in diagnosis.RULES if other.kind != rule])
    for parser in (daemon_log, event_log):
        monkeypatch.setattr(parser, "lexicon", lambda messages: Lexicon(kept(messages)))
    monkeypatch.setattr(daemon_log, "ANYWHERE", kept(daemon_log.ANYWHERE))
    monkeypatch.setattr(daemon_log, "suspects", lambda daemon: Suspects(HARMLESS))


@pytest.mark.parametrize("pool", FAULTS)
def test_the_fault_still_gets_its_host_and_its_line(recorded, monkeypatch, pool):
    fault = FAULTS[pool]
    forget(fault.rule, monkeypatch)
    told = snapshot(recorded(pool))
    assert fault.rule not in {found["kind"] for found in told["findings"]}
    said = [f"{found['summary']} {found['cause']}" for found in problems(told) if found["hosts"][:1] == [fault.host]]
    assert any(re.search(fault.telling, words, re.IGNORECASE) for words in said), said
