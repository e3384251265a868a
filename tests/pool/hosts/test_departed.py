"""Logs and peers that are gone must not fill memory."""

import gc
from collections import Counter, deque
from datetime import UTC, datetime
from types import FunctionType, ModuleType

import pytest

from condortui.engine import Engine
from condortui.model.intake import Chunk
from condortui.model.jobs.job import Account
from condortui.model.logs.address import Address
from condortui.model.logs.event import Event, Log
from condortui.model.settings import Caps, Settings
from condortui.pool.hosts.directory import Directory
from condortui.sources.hub import Hub
from condortui.views.slots.board import Board

MIDNIGHT = 1798156800
CAPS = Caps(events=200, finished_jobs=20, slot_history=10, quiet_logs=20, peers=20)


def following():
    return Engine(Hub("", "saved"), Settings(caps=CAPS), raw_cap=20_000)


def write(engine, host, file, number, *messages):
    """Job `number` runs that many times five minutes after midnight."""
    stamp = datetime.fromtimestamp(MIDNIGHT + number * 300, UTC).strftime("%m/%d/%y %H:%M:%S")
    engine.accept(Chunk(host, file, "".join(f"{stamp} {message}\n" for message in messages), MIDNIGHT + number * 300))


def starts(engine, number):
    lines = (
        "Communicating with shadow <198.18.0.1:9618?alias=ap>",
        f"Starting a VANILLA universe job with ID: {number}.0",
        "Create_Process succeeded, pid=7",
    )
    write(engine, "ep", f"StarterLog.{number}.0", number, *lines)


def ends(engine, number, at=None):
    write(engine, "ep", f"StarterLog.{number}.0", at or number, "Process exited, pid=7, status=0")


def with_a_log_of_its_own(engine, number):
    starts(engine, number)
    ends(engine, number)


def on_a_glidein_of_its_own(engine, number):
    name, job = f"glidein{number}.site.test", f"{number}.0"
    address = f"<198.19.{number // 250}.{number % 250}:9618?alias={name}>"
    write(engine, "cm", "CollectorLog", number, f'StartdAd     : Inserting ** "< slot1@{name} , 198.19.0.1 >"')
    write(engine, "cm", "NegotiatorLog", number, f"      Matched {job} alice@pool <198.18.0.1:9618?alias=ap> preempting none {address} slot1@{name}")  # fmt: skip
    write(engine, "ap", "ShadowLog", number, f"({job}) (9): Request to run on slot1@{name} {address} was ACCEPTED", f"({job}) (9): Job {job} terminated: exited with status 0")  # fmt: skip


def work(engine, job, numbers, board=None):
    """As the console does it, but without waiting for the next review to be due."""
    for number in numbers:
        job(engine, number)
        if number % 10 == 0:
            for _ in engine._reviewing():
                pass
            if board:
                board.update(engine.now)


def held_by(*roots):
    """How many objects of each type can be reached from these."""
    found, waiting = {}, list(roots)
    while waiting:
        one = waiting.pop()
        if id(one) not in found and not isinstance(one, type | ModuleType | FunctionType):
            found[id(one)] = one
            waiting += gc.get_referents(one)
    return Counter(type(one) for one in found.values())


@pytest.mark.parametrize("job", [with_a_log_of_its_own, on_a_glidein_of_its_own])
def test_what_is_kept_does_not_grow_with_the_number_of_jobs(job):
    engine = following()
    engine.pool.store.recent = deque(maxlen=50)
    board = Board(engine.pool)
    work(engine, job, range(1, 301), board)
    before = held_by(engine, board)
    work(engine, job, range(301, 901), board)
    growth = held_by(engine, board) - before
    assert engine.pool.jobs.dropped > 800
    assert {kind: growth[kind] for kind in (Log, Event, Account, Address, deque, set, list) if growth[kind] > 100} == {}


def test_the_log_of_a_running_job_is_kept_however_quiet_it_is():
    engine = following()
    starts(engine, 1)
    work(engine, with_a_log_of_its_own, range(2, 101))
    assert ("ep", "StarterLog.2.0") not in engine.pool.raw.logs
    ends(engine, 1, at=101)
    engine.settle()
    job = engine.pool.jobs.by_id["ap#1.0"]
    assert [run.end - run.start for run in job.runs] == [100 * 300]


def test_an_old_event_never_points_into_a_new_log_of_the_same_name():
    engine = following()
    with_a_log_of_its_own(engine, 1)
    old = [event for event, _ in engine.pool.hosts["ep"].entries]
    work(engine, with_a_log_of_its_own, range(2, 101))
    with_a_log_of_its_own(engine, 1)
    raw, (new, _) = engine.pool.raw.logs["ep", "StarterLog.1.0"], engine.pool.hosts["ep"].entries[-1]
    assert max(event.seq for event in old) < raw.start
    assert raw.lines(new.seq, new.seq + 1) == [(new.seq, new.text)]


def test_of_glideins_that_share_an_address_only_those_in_use_are_kept():
    directory = Directory()
    for name in ("old.site.test", "new.site.test"):
        directory.hear(Address("198.19.0.1", name, (), False))
    directory.keep_only({"new.site.test"})
    assert directory.resolve("198.19.0.1") == "new.site.test"
