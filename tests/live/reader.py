"""Does what a problem's advice says, as a reader with root would who knows nothing else."""

import re
import subprocess
from collections.abc import Callable

from tests.helpers import problems
from tests.live import desk, pool
from tests.live.hosts import HOSTS
from tests.live.stage import on

_SECONDS_TO_NOTICE = 60
_SECONDS_TO_CLEAR = 60
_COMMAND = re.compile(r"`(?P<line>[^`]+)`")
_ON_A_HOST = re.compile(rf"\b[Oo]n (?P<host>{'|'.join(HOSTS)})\b")
# The hosts have no systemd. This does what the unit of HTCondor's package does, and fails for any other request.
_SYSTEMCTL = 'systemctl() { [ "$*" = "start condor" ] && condor_master >/dev/null 2>&1 </dev/null; }\n'


class Reader:
    """Waits until the first problem is of this kind, and then holds on to it."""

    def __init__(self, kind: str) -> None:
        self.problem = desk.eventually(lambda: _first_problem(kind), _SECONDS_TO_NOTICE)
        self.advice: str = self.problem["advice"]
        print(self.problem["summary"], self.advice, self.problem["config"], sep="\n")  # Shown if the test fails.

    def told(self, pattern: str) -> re.Match[str]:
        found = re.search(pattern, self.advice)
        assert found, f"the advice never says {pattern!r}"
        return found

    def edit(self, knob: str, change: Callable[[str], str | None]) -> None:
        """Changes the knob's value at the file and line that the problem gives. None removes the line."""
        settings = [one for one in self.problem["config"] if one["knob"].rpartition(".")[2] == knob]
        assert settings, f"the problem does not say where {knob} is set"
        setting = settings[0]
        host = desk.short(setting["host"])
        old = on(host, f"sed -n {setting['line']}p {setting['file']}")
        assert old.startswith(f"{setting['knob']} ="), f"that line is: {old}"
        value = change(setting["value"])
        replace_line(host, setting["file"], setting["line"], "" if value is None else f"{setting['knob']} = {value}")

    def run_commands(self) -> None:
        """Runs each in turn. A command to HTCondor, or to start it, must succeed."""
        commands = list(_COMMAND.finditer(self.advice))
        assert commands, "the advice has no command"
        for command in commands:
            shell = pool.inside(self._host_of(command), ["bash", "-c", _SYSTEMCTL + command["line"]])
            result = subprocess.run(shell, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)
            if command["line"].startswith(("condor_", "systemctl")):
                assert result.returncode == 0, f"{command['line']}: {result.stdout}{result.stderr}"

    def sees_it_resolved(self) -> None:
        """No problem of this kind is left, whether it has the same id or another."""

        def check() -> None:
            told = desk.snapshot(*HOSTS)
            left = [one for one in told["findings"] if one["active"] and one["kind"] == self.problem["kind"]]
            assert all(one["severity"] == "info" for one in left), desk.outline(told)

        desk.eventually(check, _SECONDS_TO_CLEAR)

    def _host_of(self, command: re.Match[str]) -> str:
        """The host that is named right after the command, or else the last that was named before it."""
        if after := _ON_A_HOST.match(self.advice, command.end() + 1):
            return after["host"]
        before = _ON_A_HOST.findall(self.advice, 0, command.start())
        assert before, f"the advice does not say where to run {command['line']}"
        return before[-1]


def replace_line(host: str, file: str, number: int, text: str) -> None:
    lines = on(host, f"cat {file}").split("\n")
    lines[number - 1] = text
    on(host, f"cat > {file}", "\n".join(lines))


def _first_problem(kind: str) -> dict:
    told = desk.snapshot(*HOSTS)
    assert [one["kind"] for one in problems(told)[:1]] == [kind], desk.outline(told)
    return problems(told)[0]
