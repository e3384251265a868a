"""Saved files are recognised and dated by what they hold."""

import shutil

import pytest

from tests.helpers import events, finding, snapshot


@pytest.mark.parametrize("log", ["ep2/StartLog", "ap1/SchedLog", "ap1/ShadowLog", "cm/NegotiatorLog", "ep2/MasterLog"])
def test_one_file_under_any_name(recorded, tmp_path, log):
    def meaning(path):
        return [(event["daemon"], event["kind"], event["text"]) for event in events(path)]

    shutil.copy(recorded("incident") / log, tmp_path / "attachment-1.bin")
    expected = meaning(recorded("incident") / log)
    assert expected and meaning(tmp_path / "attachment-1.bin") == expected


def test_a_log_with_no_year_borrows_its_neighbours(tmp_path):
    (tmp_path / "SchedLog").write_text("03/04/15 10:00:00 Got SIGHUP.\n")
    (tmp_path / "EventLog").write_text("001 (001.000.000) 03/04 10:00:01 Job executing on host: <192.0.2.1:1>\n...\n")
    assert snapshot(tmp_path)["jobs"][0]["runs"][0]["start"].startswith("2015-03-04")


def test_any_other_daemons_log(tmp_path):
    (tmp_path / "CredLog").write_text('12/25/26 10:00:00 ERROR "no directory" at line 1 in file x\n')
    assert "no directory" in finding(snapshot(tmp_path), "daemon-crash")["summary"]
