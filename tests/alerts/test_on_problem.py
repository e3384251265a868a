import asyncio
import json
import os
import sys

import pytest

from condortui.alerts import on_problem, tracker
from condortui.alerts.on_problem import OnProblem
from condortui.engine import Engine
from condortui.model.answer import Excerpt
from condortui.model.intake import Chunk, HostReport, Link
from condortui.model.settings import Settings
from condortui.sources.hub import Hub
from tests.alerts.stage import live_engine, opened, resolved
from tests.helpers import NOW, until
from tests.samples import DENIAL
from tests.ui.screen import console


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "in box; $HOME").touch()
    return tmp_path / "in box; $HOME"


def writing_to(inbox):
    return Settings(on_problem=("tee", "-a", str(inbox)))


def received(inbox):
    return [json.loads(line) for line in inbox.read_text().splitlines()]


def failures_of(*command, change=None):
    hook = OnProblem(live_engine(Settings(on_problem=command)))
    return hook.update([change or opened("A")], 0) or until(lambda: hook.update([], 0))


def test_the_command_reads_the_finding_and_writes_nothing_on_our_streams(inbox, capfd):
    hook = OnProblem(live_engine(writing_to(inbox)))
    big = "$(reboot) é" * 30_000  # More than a pipe holds.
    hook.update([opened("A", cause=big), resolved("A")], 0)
    until(lambda: inbox.read_text().count("\n") == 2, lambda: hook.update([], 0))
    first, second = received(inbox)
    assert (first["change"], first["id"], first["cause"], first["pool"], first["also"]) == (
        "opened",
        "A",
        big,
        "lab",
        [],
    )
    assert (second["change"], second["active"]) == ("resolved", False)
    assert hook.close() == [] and capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (["/no/such/program"], "/no/such/program could not be started: No such file or directory"),
        (["sh", "-c", "yes | head -c 300000 >&2; echo no route >&2; exit 7"], "sh exited with status 7: no route"),
        (["sh", "-c", "kill -9 $$"], "sh was killed by signal 9"),
        (["sh", "-c", r"printf '\033]0;x\007' >&2; false"], "sh exited with status 1: ␛]0;x␇"),
    ],
)
def test_a_failure_is_reported(command, words):
    change = opened("A", cause="unread" * 100_000)
    assert failures_of(*command, change=change) == [f"on_problem failed for opened A: {words}"]


def test_a_command_that_hangs_is_stopped_with_its_children(tmp_path):
    os.mkfifo(tmp_path / "held")
    script = '(echo started; exec sleep 120) > "$0" & wait'
    hook = OnProblem(live_engine(Settings(on_problem=("sh", "-c", script, str(tmp_path / "held")))))
    assert hook.update([opened("A")], 0) == []
    with open(tmp_path / "held") as held:
        assert held.readline() == "started\n"
        assert hook.update([], 29) == []
        assert hook.update([], 30) == ["on_problem failed for opened A: sh was stopped after 30 s"]
        os.set_blocking(held.fileno(), False)
        until(lambda: held.buffer.raw.read(1) == b"")  # The pipe ends when the child that holds it has.


def test_what_is_waiting_at_exit_goes_in_one_last_run(inbox, monkeypatch):
    monkeypatch.setattr(on_problem, "_GRACE_AT_EXIT", 60)
    hook = OnProblem(live_engine(writing_to(inbox)))
    hook.update([opened(key) for key in "ABC"], 0)
    assert hook.close() == []
    told = {run["id"]: [other["id"] for other in run["also"]] for run in received(inbox)}
    assert told == {"A": [], "B": ["C"]}


def test_what_could_not_be_told_at_exit_is_reported(monkeypatch):
    monkeypatch.setattr(on_problem, "_GRACE_AT_EXIT", 0)
    hook = OnProblem(live_engine(Settings(on_problem=("sleep", "60"))))
    hook.update([opened(key) for key in "ABC"], 0)
    assert hook.close()[1] == (
        "on_problem failed for opened B and 1 more change: sleep was stopped, because condortui is exiting"
    )


def test_it_does_not_run_for_silenced_problems_or_a_bundle_beside_live_hosts(inbox, monkeypatch):
    monkeypatch.setattr(on_problem, "_GRACE_AT_EXIT", 60)
    engine = live_engine(writing_to(inbox))
    engine.accept(Chunk("old", "StartLog", "12/25/26 10:00:00 a line\n", NOW))
    hook = OnProblem(engine)
    saved = opened("saved", answers=(Excerpt("old", "ps", NOW, "no master"),))
    hook.update([opened("A", silenced=True), resolved("A", silenced=True), saved, opened("B")], 0)
    hook.close()
    assert [(run["id"], run["also"]) for run in received(inbox)] == [("B", [])]


@pytest.mark.parametrize("mode", ["recording", "saved"])
def test_it_does_not_run_for_the_demo_or_saved_logs(mode):
    hook = OnProblem(Engine(Hub("", mode), Settings(on_problem=("/no/such/program",))))
    assert hook.update([opened("A")], 0) + hook.close() == []


@pytest.mark.parametrize(("last_line", "is_fresh"), [("10:00:00", False), ("13:05:00", True)])
def test_a_folder_is_taken_for_a_copy_unless_it_is_fresh_or_grows(last_line, is_fresh):
    engine = Engine(Hub("", "live"), Settings(on_problem=("/no/such/program",)), clock=lambda: NOW)
    line = Chunk("ep2", "StartLog", f"12/25/26 {last_line} slot1: Changing state: Owner -> Unclaimed\n", NOW)
    engine.accept(line)
    engine.accept(HostReport("ep2", Link.LIVE))
    engine.settle()
    hook = OnProblem(engine)
    at_first = hook.update([opened("A")], 0) + hook.update([], 1)
    engine.accept(line)
    assert (len(at_first), len(hook.update([], 2))) == ((1, 0) if is_fresh else (0, 1))


async def test_the_console_runs_it_for_new_problems_only_and_shows_a_failure(inbox, monkeypatch):
    monkeypatch.setattr(tracker, "SETTLE", 0.001)
    script = "import sys; open(sys.argv[1], 'a').write(sys.stdin.read()); sys.exit('[bold]no route')"
    engine = live_engine(Settings(on_problem=(sys.executable, "-c", script, str(inbox))))

    def deny(host):
        line = f"12/25/26 13:06:00 {DENIAL}DAEMON authorization policy denies IP address 192.0.2.11\n"
        engine.accept(Chunk(host, "StartLog" if host == "ep2" else "SchedLog", line, NOW))
        engine.settle()

    async def eventually(condition):
        async with asyncio.timeout(60):
            while not condition():
                await asyncio.sleep(0.05)

    deny("ap1")
    async with console(engine) as ui:
        await eventually(lambda: ui.app.alerts._tracker._told)
        deny("ep2")
        await eventually(lambda: any("status 1: [bold]no route" in note.message for note in ui.app._notifications))
    assert [(run["change"], run["hosts"][0]) for run in received(inbox)] == [("opened", "ep2")]
