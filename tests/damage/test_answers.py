"""Whatever a host prints in reply, it becomes a value or a one-line failure, and everything can still be shown."""

from dataclasses import replace
from functools import cache
from random import Random

import pytest

from condortui.answers.reading import answer_to
from condortui.answers.users_files import dag_log_query
from condortui.engine import Engine
from condortui.model.answer import Answer, Question, Reply
from condortui.model.intake import Chunk
from condortui.model.settings import Settings
from condortui.parse.paste.paste import Repair
from condortui.sources.hub import Hub
from condortui.sources.saved.bundle import read_bundle
from condortui.sources.saved.members import of_file
from condortui.sources.secrets.secrets import clean, clean_output
from tests import dags
from tests import replies as said
from tests.damage.rubbish import TEXTS, damaged_output, seeds
from tests.damage.showing import show_everything
from tests.export.reading import ROOT
from tests.faults.recordings import BUNDLES
from tests.helpers import dated
from tests.parse.printed.test_recorded import PASTES
from tests.ui.screen import console

RECORDED = ("bundle-v2", "idle-23", "idle-25")


@cache
def pools():
    """The deliveries of real pools, and of a made-up one for the questions that those were not asked."""
    recorded = [list(read_bundle(of_file(ROOT / f"tests/fixtures/{name}.tar.gz").members)) for name in RECORDED]
    quiet = ("health-check-fails", "sweep-fails-in-an-open-folder", "checkpoint-loop", "reconfig-forgotten")
    recorded += [list(read_bundle(of_file(BUNDLES / f"{name}.tar.gz").members)) for name in quiet]
    time, history = "10:01:01", dags.history()
    factory = {"ClusterId": 9, "Owner": "bob", "TotalSubmitProcs": 9, "JobMaterializeNextProcId": 2}
    slots = said.collector("ep2", time, said.slot_ad("ep2", time, Cpus=4, Memory=64, SlotType="Partitionable")).reply
    made_up = [
        *said.refused_while_others_are_full("Memory > 5 && Owner == 1")["answers"],
        history,
        said.answered(
            "ap1", dag_log_query(history.value[0]), time, dated(dags.start() + dags.end(["align"], done=1, total=3))
        ),
        said.factories("ap1", time, factory | {"JobMaterializePaused": 2, "JobMaterializePauseReason": "no file"}),
        said.known_hosts("cm", time, "ep9", "09:00:00"),
        said.broken_config("ep3", time),
        answer_to(replace(slots, question=Question.STARTD)),
        answer_to(Reply("ap1", Question.JOB_AD, "condor_q -long", slots.at, 'Owner = "bob"\nRequestCpus = 1\n')),
        answer_to(Reply("ap1", Question.CLOCK, "date", slots.at, "1798192861 +0000\n")),
    ]
    pastes = "".join(PASTES["25"][f"broken/{name}"] for name in ("held-long", "conflict", "slot-long"))
    pasted = Repair(None).feed(Chunk("mail", "mail", pastes, slots.at, final=True))
    return [*recorded, made_up, list(map(answer_to, pasted))]


def replies_in(pool):
    return [delivery.reply for delivery in pool if isinstance(delivery, Answer)]


def damaged(reply, random):
    output = clean_output(damaged_output(reply.output, random).encode(errors="replace"), reply.question)
    error = damaged_output(reply.error, random) if reply.error else random.choice(TEXTS)
    status = random.choice([None, -9, 1, 124, 127, 255]) if random.random() < 0.05 else reply.status
    return replace(reply, output=output, error=clean(error.encode(errors="replace")), status=status)


def engine_with_rubbish(seed):
    random = Random(seed)
    engine = Engine(Hub("", "saved"), Settings(), raw_cap=1e9)
    share = random.choice([0.1, 0.3, 0.8])
    for delivery in pools()[seed % len(pools())]:
        is_damaged = isinstance(delivery, Answer) and random.random() < share
        engine.accept(answer_to(damaged(delivery.reply, random)) if is_damaged else delivery)
    engine.settle()
    return engine


@pytest.mark.parametrize("question", Question)
def test_every_parser_gives_a_value_or_one_line(question):
    replies = [reply for pool in pools() for reply in replies_in(pool) if reply.question is question]
    for seed in seeds(30):
        random = Random(seed)
        answer = answer_to(damaged(random.choice(replies), random))
        assert (answer.value is None) != (answer.failure is None), f"seed {seed}"
        assert answer.failure is None or (len(answer.failure) < 300 and "\n" not in answer.failure), f"seed {seed}"


def test_a_job_id_that_htcondor_cannot_give_is_a_failure():
    answer = said.queue("ap1", "10:00:00", said.job_ad(f"{10**14}.0", said.IDLE, "09:00:00"))
    assert "printed something unexpected" in answer.failure


@pytest.mark.parametrize("seed", seeds(8))
def test_rubbish_goes_through_the_diagnosis_the_board_and_every_export(seed):
    assert show_everything(engine_with_rubbish(seed))["hosts"]


@pytest.mark.parametrize("seed", seeds(1))
async def test_rubbish_goes_through_the_screens(seed):
    async with console(engine_with_rubbish(seed)) as screen:
        for keys in (
            ["enter"],
            ["A", "enter"],
            ["J", "enter"],
            ["W", "enter"],
            ["P"],
            ["Y"],
            ["H", "enter"],
            ["U"],
            ["m", "enter"],
        ):
            await screen.press(*keys)
            assert screen.text().strip()
            await screen.press(*["escape"] * len(keys))
