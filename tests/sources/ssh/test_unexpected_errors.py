"""A bug in a host's thread: the host is not seen, a retry works, and the debug log has the traceback."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import paramiko
import pytest

from condortui.model.intake import Attach, HostReport, Link
from condortui.sources.follow import rotation
from condortui.sources.ssh import doctor, watcher
from condortui.sources.ssh.asking import asker
from condortui.sources.ssh.reporter import Reporter
from condortui.sources.unexpected import masked, never_show
from tests.helpers import pump, run
from tests.sources.ssh.helpers import LINE, following, run_on, statuses
from tests.sshd import keygen
from tests.terminal import on_terminal

PASSPHRASE = "Open\\Sésame 42"


def bug(*_, **__):
    raise RuntimeError("a bug, with password=hunter2")


def test_a_retry_after_a_bug_loses_no_line(sshd, logs, monkeypatch):
    with following(sshd.start(), f"ep1:{logs}") as engine:
        pump(engine, lambda: statuses(engine) == ["ok"])
        host = engine.pool.hosts["ep1"]
        zone = host.report.zone
        with monkeypatch.context() as patch:
            patch.setattr(rotation, "clean", bug)
            with (logs / "StartLog").open("a") as log:
                log.write(LINE)
            pump(engine, lambda: host.report.error)
        assert statuses(engine) == ["stale"] and host.report.zone == zone
        assert "RuntimeError: a bug" in host.report.error and "hunter2" not in host.report.error
        for _ in range(3):  # Each press of the key must not start a reader of its own.
            engine.intake.request(Attach("ep1"))
        pump(engine, lambda: statuses(engine) == ["ok"])
        assert engine.pool.raw.logs["ep1", "StartLog"].text == LINE * 2
        assert sshd.log.count("Accepted") == 2


def test_a_bug_in_a_question_can_be_retried_too(condor, logs, impatient, monkeypatch):
    with following(condor.sshd, f"ep1:{logs}") as engine:
        pump(engine, lambda: statuses(engine) == ["ok"])
        with monkeypatch.context() as patch:
            patch.setattr(asker, "run_queries", bug)
            pump(engine, lambda: engine.pool.hosts["ep1"].report.error)
        assert statuses(engine) == ["stale"]
        engine.intake.request(Attach("ep1"))
        pump(engine, lambda: statuses(engine) == ["ok"])


def test_the_traceback_goes_to_the_debug_log(sshd, logs, monkeypatch, tmp_path):
    monkeypatch.setattr(watcher, "stops_in", bug)
    result = run_on(sshd.start(), f"ep1:{logs}", "paramiko", "snapshot", "--check", "--debug-log", tmp_path / "debug")
    logged = (tmp_path / "debug").read_text()
    assert result.exit_code == 3 and "Traceback" not in result.output
    assert "in _poll" in logged and "RuntimeError: a bug" in logged and "hunter2" not in logged
    assert "[ep1]" in logged and "Authentication (publickey) successful" in logged


def test_doctor_goes_on_to_the_other_hosts(sshd, logs, monkeypatch):
    check_logs = doctor._check_logs
    monkeypatch.setattr(doctor, "_check_logs", lambda *args: bug() if args[2].host == "ep1" else check_logs(*args))
    printed = run("doctor", "-F", sshd.start().config, f"ep1:{logs}", f"ep2:{logs}").stdout
    assert "ep1: FAILED" in printed and "RuntimeError: a bug" in printed and "✔ readable files" in printed


@pytest.mark.parametrize("kind", ["passphrase", "password"])
def test_what_the_user_typed_is_never_logged_or_shown(sshd, logs, tmp_path, kind):
    if kind == "passphrase":
        public_key = keygen(sshd.home / "locked", "-t", "ed25519", "-N", PASSPHRASE)
        (sshd.home / "authorized_keys").write_text(public_key)
        sshd.configure(identity="locked")
        sshd.start()
    else:
        (sshd.home / "authorized_keys").write_text(keygen(sshd.home / "other"))
        sshd.start(password=PASSPHRASE)
    code = f"import {__name__} as test; test.run_with_a_bug_that_tells_the_secret()"
    arguments = ["snapshot", "-F", sshd.config, "--debug-log", tmp_path / "debug", f"ep1:{logs}"]
    with on_terminal(sys.executable, "-c", code, *arguments) as terminal:
        terminal.until(lambda: terminal.settings != terminal.first_settings)
        terminal.type(f"{PASSPHRASE}\n")
        assert terminal.status() == 2
    for text in (terminal.output, (tmp_path / "debug").read_text()):
        assert "RuntimeError: *** '***' b'***'" in text and "Open\\" not in text


def run_with_a_bug_that_tells_the_secret():
    from condortui.cli import main

    def tell(*_, **__):
        raise RuntimeError(f"{PASSPHRASE} {PASSPHRASE!r} {PASSPHRASE.encode()!r}")

    paramiko.Transport.open_session = tell
    main()


def test_no_change_to_a_report_is_lost_or_sent_out_of_order():
    sent, second_has_begun, second_is_done = [], threading.Event(), threading.Event()
    reporter = Reporter(HostReport("ep1", Link.LIVE), sent.append)

    def second():
        second_has_begun.set()
        reporter.add_notes("second")
        second_is_done.set()

    def slow_change(report):
        threads.submit(second)
        second_has_begun.wait()
        second_is_done.wait(0.2)  # It can finish only if the lock is missing.
        return HostReport("ep1", Link.LOST, notes=report.notes)

    with ThreadPoolExecutor(1) as threads:
        reporter.change(slow_change)
    assert [(report.link, report.notes) for report in sent] == [(Link.LOST, ()), (Link.LOST, ("second",))]


def test_a_short_answer_is_hidden_only_where_it_stands_alone():
    never_show("1")
    assert masked("ep1 answered '1'") == "ep1 answered '***'"
