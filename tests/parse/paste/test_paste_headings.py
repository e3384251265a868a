import pytest

from condortui.parse.paste.paste_headings import origin_of_path, written_heading
from tests.helpers import events, snapshot

NAMES_A_HOST = {
    "StartLog on ep2": "ep2",
    "SchedLog from submit.example.org": "submit.example.org",
    "SchedLog from submit.example.org.": "submit.example.org",
    "StartLog on gandalf:": "gandalf",
    "StartLog on gandalf": "gandalf",
    "--- StartLog on gandalf ---": "gandalf",
    "Here is the StartLog on gandalf (the slow one):": "gandalf",
    "The StartLog of node-07 has this:": "node-07",
    "StartLog.old from WIN10PC": "WIN10PC",
    "SchedLog from submit-host:": "submit-host",
    "StartLog at 192.0.2.21": "192.0.2.21",
    "StarterLog.slot1 on slot1@ep2:": "ep2",
    "SchedLog on ap1 is quiet, but see the StartLog on ep2:": "ep2",
}
NAMES_NO_HOST = [
    "SchedLog on AP side",
    "SchedLog on AP:",
    "StartLog on worker node",
    "StartLog on worker-node side:",
    "StartLog on the execute machine",
    "StartLog on both:",
    "StartLog on Windows:",
    "StartLog on Monday:",
    "StartLog on 2 nodes:",
    "StartLog on 32-bit nodes",
    "StartLog on another machine says:",
    "ShadowLog from yesterday",
    "ShadowLog from yesterday:",
    "ShadowLog from last night:",
    "ShadowLog from 2026-12-25:",
    "ShadowLog from 12/25:",
    "ShadowLog from 23.9.6:",
    "ShadowLog from v23.9:",
    "ShadowLog from logs.tar.gz:",
    "ShadowLog of job 12.0:",
    "ShadowLog at 10:00:",
    "MasterLog at startup:",
    "StarterLog from slot1_1:",
    "StartLog:",
]


@pytest.mark.parametrize(("line", "host"), NAMES_A_HOST.items())
def test_a_heading_that_names_a_host(line, host):
    assert written_heading(line, known_hosts=()).host == host


@pytest.mark.parametrize("line", NAMES_NO_HOST)
def test_prose_is_not_a_host_but_still_names_the_log(line):
    origin = written_heading(line, known_hosts=())
    assert origin.host is None
    assert line.startswith(origin.file)


@pytest.mark.parametrize(
    ("path", "host"), [("ep2/StartLog.old", "ep2"), ("/var/log/condor/StartLog", None), ("./StartLog", None)]
)
def test_a_path_names_a_host_by_its_folder(path, host):
    assert origin_of_path(path) == (host, "StartLog")


def test_an_ordinary_word_is_a_host_if_the_logs_know_it_as_one(tmp_path):
    mail = tmp_path / "mail.txt"
    section = "The StartLog from gandalf shows this:\n12/25/26 10:00:00 slot1: Changing state: Owner -> Unclaimed\n\n"
    mail.write_text(section)
    assert "gandalf" not in {event["host"] for event in events(mail)}
    mail.write_text(
        f"{section}ShadowLog:\n12/25/26 10:00:01 (1.0) (5): Job 1.0 is being evicted from slot1@gandalf.example.org\n"
    )
    assert [event["daemon"] for event in events(mail) if event["host"] == "gandalf"] == ["startd"]


def test_lines_under_a_heading_with_no_host_do_not_go_to_the_host_before():
    told = snapshot(
        "-",
        input="StartLog on ep2:\n12/25/26 10:00:00 slot1: Changing state: Owner -> Unclaimed\n\n"
        "StartLog on worker node\n12/25/26 10:00:00 slot7: Changing state: Owner -> Unclaimed\n",
    )
    hosts = {slot["host"] for slot in told["slots"]}
    assert len(hosts) == 2 and "ep2" in hosts and "worker" not in hosts
