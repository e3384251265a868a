"""What the tour needs of the demo, which `scripts/record_demo.py` records."""

import gzip
import re
from importlib.resources import files

from condortui.model.answer import Answer, Question
from condortui.sources.hub import Hub
from condortui.sources.saved.replay import recording, replay
from tests.helpers import problems, snapshot, until


def test_the_first_problems_are_the_denied_claims_and_the_shadow_exception():
    first, *others = problems(snapshot("--demo"))
    assert (first["kind"], first["hosts"][0]) == ("permission-denied", "ep2")
    assert "shadow-exception" in [found["kind"] for found in others]


def test_it_has_batches_that_fail_and_that_ask_for_too_much():
    batches = {batch["name"]: batch for batch in snapshot("--demo")["batches"]}
    assert batches["sweep"]["failures"] == [{"status": 127, "signal": None, "jobs": 4}]
    assert batches["fit"]["fitting_request"]["memory_mb"] < 2048


def test_the_queue_grows_and_the_event_log_is_written_as_the_replay_goes_on():
    hub = Hub("demo", "recording")
    hub.start("demo", lambda: replay(hub, recording(), speed=1e6))
    played = []
    until(hub.finished, lambda: played.append(hub.take(0.01)))
    from_ap1 = [delivery for delivery in played if delivery and delivery.host == "ap1"]
    queues = [one for one in from_ap1 if isinstance(one, Answer) and one.reply.question is Question.QUEUE]
    assert len({len(queue.value) for queue in queues}) > 2
    after_the_first = from_ap1[from_ap1.index(queues[1]) :]
    assert any(getattr(delivery, "file", None) == "EventLog" for delivery in after_the_first)


def test_the_file_itself_has_no_claim_secret():
    text = gzip.decompress(files("condortui").joinpath("demo.tar.gz").read_bytes())
    assert set(re.findall(rb">#\d+#\d+#(...)", text)) == {b"..."}
