"""What the tools of real pools printed. `scripts/record_pastes.py` says which command gave each text."""

import json
import re
import textwrap
from pathlib import Path

import pytest

from tests.helpers import problems, prose, run, snapshot

FOLDER = Path(__file__).parents[2] / "fixtures/pastes"
PASTES = {version: json.loads((FOLDER / f"{version}.json").read_text()) for version in ("23", "25")}
NO_OUTPUT_FILE = "transfer-failed", r"result\.dat does not exist"

ANSWERS = {
    **dict.fromkeys(("hold", "hold-wide", "held-long", "held-json", "held-attributes"), NO_OUTPUT_FILE),
    **dict.fromkeys(("held-af", "held-reason", "held-analyze"), NO_OUTPUT_FILE),
    **dict.fromkeys(("queue", "queue-nobatch"), ("job-held", r"Job 2\.0 was held.*condor_q -hold 2\.0")),
    "too-big": ("no-match", r"3\.0 cannot start: it asks for 900 GB of memory"),
    "too-big-analyze": ("no-match", r"3\.0 cannot start: (it asks for 900 GB|.*-better-analyze 3\.0)"),
    "typo": ("no-match", 'no slot meets OpSys == "LINUKS"'),
    "start": ("no-match", r"refuses it, by its own START.*-reverse"),
    "conflict": ("no-match", r'no slot meets both Machine == "ep2.pool.test" and Cpus >= 4'),
    **dict.fromkeys(("removed-long", "removed-reason"), ("policy-removed", "its own periodic_remove")),
    "no-executable": ("command-failed", r"refused a job: .*missing\.sh"),
    "no-folder": ("command-failed", "refused a job: No such directory"),
    "bad-expression": ("command-failed", "refused a job: Parse error"),
    "no-such-schedd": ("command-failed", "cannot find the schedd"),
    "no-such-collector": ("command-failed", r"cannot resolve the name nowhere\.invalid"),
    "denied": ("permission-denied", "from alice@pool.test.*Only those in ALLOW_ADMINISTRATOR"),
    "submit-denied": ("permission-denied", "ALLOW_WRITE.*DENY_WRITE"),
    "submit-requirement": ("command-failed", "refused a submit: One core for each job"),
    "submit-limit": ("command-failed", "would exceed MAX_JOBS_PER_OWNER"),
    **dict.fromkeys(("schedd-down", "submit-schedd-down"), ("command-failed", "cannot find the (local )?schedd")),
    "master-down": ("command-failed", "cannot find the local master"),
    "config": ("command-failed", r"does not parse: /etc/condor/config\.d/60-broken\.conf"),
    "collector-down": ("command-failed", r"cannot reach the collector on cm\.pool\.test"),
    "no-time": ("daemon-crash", "missing0"),
}
OPEN_QUESTIONS = {
    "too-big-long": "condor_q -better-analyze 3.0",
    "history": "condor_history -long 7.0",
    "status": "Drained/Retiring",
    "slot-long": "StartLog on ep2.pool.test",
    "slot-json": "StartLog on ep2.pool.test",
}


def in_a_mail(text):
    return f"Hi all,\n\nI get this:\n\n{textwrap.indent(text, '> ', lambda line: True)}\nAny ideas?\n\nThanks, Bo\n"


def wrapped(text):
    return "".join(
        textwrap.fill(line, 76, break_long_words=False, break_on_hyphens=False) + "\n"
        if len(line) > 90
        else line + "\n"
        for line in text.splitlines()
    )


@pytest.fixture(params=PASTES)
def pastes(request):
    return PASTES[request.param]


@pytest.mark.parametrize("name", ANSWERS)
def test_a_fault_is_told_however_it_was_mailed(pastes, name):
    kind, words = ANSWERS[name]
    text = pastes[f"broken/{name}"]
    for form in (text, in_a_mail(text), wrapped(text), text.replace("\n", "\r\n")):
        (problem,) = problems(snapshot("-", input=form))
        assert (problem["kind"], bool(re.search(words, prose(problem)))) == (kind, True), form


@pytest.mark.parametrize("name", ["remote-submit", "no-credential", "with-debug"])
def test_a_failed_authentication_is_told_from_the_clients_side(name):
    (problem,) = problems(snapshot("-", input=PASTES["25"][f"broken/{name}"]))
    assert re.match(r"A command cannot authenticate with the (schedd on ap2|startd on ep1)", problem["summary"])
    assert "FS works only within one host" in problem["advice"]


@pytest.mark.parametrize("name", OPEN_QUESTIONS)
def test_a_text_that_gives_no_cause_gets_no_all_clear(pastes, name):
    report = run("snapshot", "-", input=pastes[f"broken/{name}"]).stdout
    assert "No problems" not in report
    assert OPEN_QUESTIONS[name] in report


def test_the_output_of_a_pool_that_is_well_has_no_problems(pastes):
    well = [text for name, text in pastes.items() if name.startswith("well/")]
    for text in (*well, in_a_mail("\n".join(well))):
        report = run("snapshot", "-", input=text).stdout
        assert "No problems in the text that was read." in report, text
        assert "not understood" not in report


def test_stock_help_is_never_quoted(pastes):
    assert "Extra Info" in pastes["broken/schedd-down"]
    assert "Extra Info" not in run("snapshot", "-", input=pastes["broken/schedd-down"]).stdout


def test_several_outputs_about_one_job_make_one_problem(pastes):
    text = "".join(pastes[f"broken/{name}"] for name in ("queue-nobatch", "hold", "held-long", "held-analyze"))
    (problem,) = problems(snapshot("-", input=text))
    assert [job.rpartition("#")[2] for job in problem["jobs"]] == ["2.0"]


def test_an_ad_among_thousands_is_not_cut_in_two(pastes):
    ad = pastes["broken/held-long"]
    text = "".join(ad.replace("#2.0#", f"#2.{proc}#") for proc in range(150))
    assert len(text) > 2 * 256 * 1024
    (problem,) = problems(snapshot("-", input=text))
    assert len(problem["jobs"]) == 150


@pytest.mark.parametrize("name", ["hold", "too-big", "denied", "status"])
def test_a_bundle_of_a_paste_tells_the_same(name, tmp_path):
    text, bundle = PASTES["25"][f"broken/{name}"], tmp_path / "paste.tar.gz"
    run("snapshot", "-", "--format", "bundle", "-o", bundle, input=text)
    told, again = snapshot("-", input=text), snapshot(bundle)
    assert list(map(prose, again["findings"])) == list(map(prose, told["findings"]))
    assert (len(again["jobs"]), len(again["slots"])) == (len(told["jobs"]), len(told["slots"]))


@pytest.mark.parametrize("name", ["hold", "held-long", "conflict", "denied", "remote-submit", "status"])
def test_an_anonymized_paste_keeps_its_answer_and_no_name(name):
    text = PASTES["25"][f"broken/{name}"]
    hidden = snapshot("-", "--anonymize", input=text)
    assert [one["kind"] for one in problems(hidden)] == [one["kind"] for one in problems(snapshot("-", input=text))]
    assert not re.search(r"alice|pool\.test|\b(ap|ep)[123]\b", json.dumps(hidden))
