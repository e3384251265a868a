import json
import os
import sys
from html import escape

import pytest

from condortui.model.intake import Chunk
from condortui.parse.logs import Parsers
from tests.helpers import NOW, snapshot
from tests.parse.reading import events_in

KINDS = {
    0: "job-submitted", 1: "job-executing", 4: "job-evicted", 5: "job-terminated", 7: "shadow-exception",
    9: "job-removed", 12: "job-held", 14: "job-executing", 22: "job-disconnected", 23: "reconnected", 24: "reconnect-failed",
}  # fmt: skip


def parse(text):
    return events_in(Chunk("h", "job.log", text, NOW, final=True), Parsers())


def as_xml(ad):
    def value(item):
        if isinstance(item, bool):
            return '<b v="t"/>' if item else '<b v="f"/>'
        return f"<i>{item}</i>" if isinstance(item, int) else f"<s>{escape(str(item))}</s>"

    return "<c>\n" + "".join(f'    <a n="{name}">{value(item)}</a>\n' for name, item in ad.items()) + "</c>\n"


def digest(events):
    wanted = ("code", "exit", "name")
    digested = []
    for event in events:
        if event.kind in KINDS.values():
            reason = (
                None if event.kind == "job-evicted" else event.reason
            )  # Only the other kinds' reasons are compared.
            digested.append((event.kind, event.job, event.stamp, reason, *map(event.fields.get, wanted)))
    return digested


if sys.platform == "linux":  # The htcondor package is built for Linux alone.
    import htcondor2

    def their_ads(path):
        events = htcondor2.JobEventLog(str(path)).events(stop_after=0)
        return [{name: item for name, item in event.items() if isinstance(item, str | int)} for event in events]

    @pytest.mark.parametrize(
        "log",
        [
            "incident/ap1/job.log",
            "incident/ap2/job.log",
            "exec-failed/ap1/job.log",
            "parallel/ap1/job.log",
            "healthy/ap2/job.log",
            "daemon-crash/ap1/job.log",
            "verbose/ap1/EventLog",
        ],
    )
    def test_we_agree_with_htcondors_own_reader(recorded, tmp_path, log):
        pool, _, path = log.partition("/")
        ads = their_ads(recorded(pool) / path)
        ours = parse((recorded(pool) / path).read_text())
        assert len(ours) == len(ads)
        assert digest(ours)
        for event, ad in zip(ours, ads, strict=True):
            if ad["EventTypeNumber"] in KINDS:
                assert (event.kind, event.job) == (KINDS[ad["EventTypeNumber"]], f"{ad['Cluster']}.{ad['Proc']}")
                assert event.fields.get("exit") == (str(ad["ReturnValue"]) if "ReturnValue" in ad else None)
            if "HoldReason" in ad:
                assert (event.reason, event.fields["code"]) == (ad["HoldReason"], str(ad["HoldReasonCode"]))
        if path.endswith("job.log"):
            assert digest(parse("".join(json.dumps(ad, indent=2) + "\n" for ad in ads))) == digest(ours)
            assert digest(parse("".join(map(as_xml, ads)))) == digest(ours)


@pytest.mark.parametrize(
    ("time", "expected"),
    [
        ("12/06 22:16:17", "2026-12-06T22:16:17+00:00"),
        ("2024-12-06 22:16:17", "2024-12-06T22:16:17+00:00"),
        ("2024-12-06 22:16:17.125", "2024-12-06T22:16:17.125+00:00"),
        ("2024-12-06 22:16:17.125Z", "2024-12-06T22:16:17.125+00:00"),
        ("12/06 22:16:17Z", "2026-12-06T22:16:17+00:00"),
    ],
)
def test_every_date_style(tmp_path, time, expected):
    (tmp_path / "log").write_text(f"001 (024.000.000) {time} Job executing on host: <192.0.2.1:9618>\n...\n")
    os.utime(tmp_path / "log", (NOW, NOW))
    assert snapshot(tmp_path / "log")["jobs"][0]["runs"][0]["start"] == expected


def test_an_event_that_is_half_written_waits_for_its_end():
    parsers = Parsers()
    assert events_in(Chunk("h", "job.log", "012 (001.000.000) 12/25 10:00:00 Job was held.\n", NOW), parsers) == []
    (event,) = events_in(Chunk("h", "job.log", "\tno reason\n\tCode 3 Subcode 0\n...\n", NOW), parsers)
    assert (event.reason, event.fields["code"]) == ("no reason", "3")


def test_an_escape_inside_json_stays_visible():
    ad = {"EventTypeNumber": 12, "Cluster": 1, "Proc": 0, "EventTime": "2026-12-25T10:00:00", "HoldReason": "\x1b[2J"}
    assert parse(json.dumps(ad) + "\n")[0].reason == "␛[2J"
