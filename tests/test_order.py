"""Every recorded fault has the same findings in any order of rules or deliveries, and keeps their ids."""

import json
import os
from collections import defaultdict, deque
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import pytest

from condortui.diagnose import diagnosis
from condortui.diagnose.link.causes import IN_ONE_RUN
from condortui.diagnose.link.groups import Groups
from condortui.engine import Engine
from condortui.model.answer import Answer
from condortui.model.intake import Chunk
from condortui.model.settings import Settings
from condortui.sources.hub import Hub
from condortui.sources.plan import Plan, start
from tests.conftest import RECORDINGS
from tests.faults.recordings import recordings
from tests.helpers import POOLS, as_json

PATHS = {
    **{f"faults/{name}": one.broken for name, one in sorted(recordings().items())},
    **{f"recorded/{name}": RECORDINGS / f"{name}.tar.xz" for name in POOLS if name != "busy"},  # It is big and well.
}
IDS = Path(__file__).with_name("fixtures") / "ids.json"
SEED = os.environ.get("CONDORTUI_SEED", "")  # Set it to try other orders.


class Reading(NamedTuple):
    deliveries: list
    engine: Engine
    report: dict


@pytest.fixture(scope="module", params=PATHS)
def name(request):
    """Its scope puts the tests of one recording next to each other, so that they share one reading."""
    return request.param


@lru_cache(1)
def reading_of(name):
    plan, deliveries = Plan(), []
    plan.add(str(PATHS[name]))
    engine = Engine(start(plan, Settings(), follow=False), Settings())
    accept = engine.accept
    engine.accept = lambda delivery: (deliveries.append(delivery), accept(delivery))
    engine.read_all()
    return Reading(deliveries, engine, as_json(engine))


def test_ids_stay_as_they_are(name):
    """Stored silences rest on them. After a change that is meant, `make reports` writes them again."""
    found = [" ".join([one.id, json.dumps(one.identity)]) for one in reading_of(name).engine.pool.findings]
    pinned = json.loads(IDS.read_text())
    if os.environ.get("CONDORTUI_WRITE_REPORTS"):
        pinned = {**{other: pinned.get(other, []) for other in PATHS}, name: sorted(found)}
        IDS.write_text(json.dumps(pinned, indent=1) + "\n")
    assert sorted(found) == pinned[name]


def test_the_order_of_the_rules_changes_nothing(name, monkeypatch):
    _, engine, report = reading_of(name)
    kinds_of_runs, place = set(), Groups.place

    def note_and_place(groups, signs, rule):
        kinds_of_runs.update(rule.kind for sign in signs if sign.run)
        return place(groups, signs, rule)

    monkeypatch.setattr(Groups, "place", note_and_place)
    monkeypatch.setattr(diagnosis, "RULES", Random(name + SEED).sample(diagnosis.RULES, len(diagnosis.RULES)))
    engine.pool.findings = []
    engine.pool.jobs.changed.update(engine.pool.jobs.by_id)
    list(diagnosis.Diagnosis(engine.pool).update())
    assert as_json(engine)["findings"] == report["findings"]
    assert kinds_of_runs <= set(IN_ONE_RUN.split())


def test_the_order_of_deliveries_changes_nothing(name):
    deliveries, whole, report = reading_of(name)
    engine, random = Engine(Hub("", "saved"), Settings()), Random(name + SEED)
    late = random.choice(sorted(whole.pool.visited))
    early = shuffled([one for one in deliveries if getattr(one, "host", None) != late], random)
    all_of_them = early + shuffled([one for one in deliveries if getattr(one, "host", None) == late], random)
    reviews = len(early), random.randrange(len(all_of_them))
    for count, delivery in enumerate(all_of_them):
        if count in reviews:
            engine.settle()
        engine.accept(delivery)
    engine.settle()
    assert as_json(engine) == report


def test_the_negotiators_many_matches_do_not_crowd_out_the_failed_claims_that_were_read_first():
    slots = reading_of("faults/startd-bound-to-loopback").report["slots"]
    assert {slot["match"] for slot in slots} - {None} == {"matched, claim failed"}


def shuffled(deliveries, random):
    """Each log stays in order, as do a host's answers to one question. A host's report keeps its place among both."""
    by_host = defaultdict(list)
    for delivery in deliveries:
        by_host[getattr(delivery, "host", None)].append(delivery)
    return interleaved([list(between_reports(own, random)) for own in by_host.values()], random)


def between_reports(deliveries, random):
    streams = defaultdict(list)
    for delivery in deliveries:
        if isinstance(delivery, Chunk):
            streams[delivery.file] += pieces_of(delivery, random)
        elif isinstance(delivery, Answer):
            streams[delivery.reply.question].append(delivery)
        else:
            yield from [*interleaved(streams.values(), random), delivery]
            streams.clear()
    yield from interleaved(streams.values(), random)


def interleaved(streams, random):
    waiting, mixed = list(map(deque, streams)), []
    while waiting := [stream for stream in waiting if stream]:
        mixed.append(random.choice(waiting).popleft())
    return mixed


def pieces_of(chunk, random):
    lines = chunk.text.splitlines(keepends=True)
    while len(lines) > (size := random.choice((1, 5, 30, 200, 1000))):
        yield chunk._replace(text="".join(lines[:size]), caught_up=False, final=False)
        del lines[:size]
    yield chunk._replace(text="".join(lines))
