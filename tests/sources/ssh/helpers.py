"""Ways to run condortui against the test server."""

from contextlib import closing, contextmanager

import pytest

from condortui.engine import Engine
from condortui.model.settings import Settings, Ssh
from condortui.sources.plan import Plan, start
from tests.helpers import pump, run

LINE = "12/25/26 10:00:00 slot1: Changing state: Owner -> Unclaimed\n"


both_transports = pytest.mark.parametrize("transport", ["paramiko", "ssh"])


def run_on(sshd, source, transport="paramiko", command="snapshot", *more):
    return run(command, "-F", sshd.config, "--transport", transport, "--timeout", 60, source, *more)


def gets_in(sshd, logs, transport):
    result = run_on(sshd, f"ep1:{logs}", transport)
    assert "slot1@ep1" in result.stdout, result.stderr
    return result


def is_refused(sshd, logs, transport, cause):
    result = run_on(sshd, f"ep1:{logs}", transport)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1) and cause.lower() in result.stderr.lower(), (
        result.stderr
    )


@contextmanager
def following(sshd, *sources, transport="paramiko", timeout=60.0, discover=None, ssh=None, **settings):
    plan = Plan()
    for source in sources:
        plan.add(source)
    if discover:
        plan.discover(discover)
    settings = Settings(ssh=Ssh(transport, str(sshd.config), timeout, **(ssh or {})), **settings)
    with closing(start(plan, settings, follow=True, interactive=True)) as hub:
        yield Engine(hub, settings, raw_cap=1e9)


def statuses(engine):
    return [host.status for host in engine.pool.hosts.values()]


def answering(engine, answers, done):
    asked = []

    def step():
        while engine.prompts:
            prompt = engine.prompts.popleft()
            asked.append(prompt.text)
            prompt.answer(answers.pop(0))
        return done()

    pump(engine, step)
    return asked
