"""A story is true of all that it tells of, and its advice holds only what the evidence supports."""

import html
import re

import pytest
from markdown_it import MarkdownIt

from tests.helpers import dated, diagnose, error_roots, finding, kinds, prose, run
from tests.samples import AP, DENIAL, EP, accepted, activated, banner, held, logged, shadowed

SEGFAULT = "10:00:00 The SCHEDD (pid 3) died due to signal 11 (Segmentation fault)"
SIGKILL = "10:00:00 The SCHEDD (pid 3) died due to signal 9 (Killed)"
RESTART = 'Started DaemonCore process "/usr/sbin/condor_schedd", pid and pgroup = 4'


def test_two_unrelated_deaths_are_two_findings_and_the_earlier_is_resolved():
    told = diagnose(
        {
            "ap1/SchedLog": '01:00:00 ERROR "Failed to open job queue" at line 1 in file qmgmt.cpp',
            "ap1/MasterLog": f"01:00:00 The SCHEDD (pid 2) exited with status 4\n01:00:10 {RESTART}\n{SEGFAULT}",
        }
    )
    assert [(found["summary"], found["count"], found["active"]) for found in told["findings"]] == [
        ("The schedd on ap1 died on SIGSEGV", 1, True),
        ("The schedd on ap1 died: Failed to open job queue", 1, False),
    ]


def test_starters_that_died_on_different_signals_are_told_apart():
    log = "10:00:00 Starter pid 24 died on signal 11 (x)\n10:05:00 Starter pid 25 died on signal 9 (x)"
    summaries = sorted(found["summary"] for found in diagnose({"ep1/StartLog": log})["findings"])
    assert summaries == ["A starter on ep1 died on SIGKILL", "A starter on ep1 died on SIGSEGV"]


def test_peers_refused_at_different_levels_are_different_problems():
    other = DENIAL.replace("192.0.2.11", "192.0.2.10").replace("442 (REQUEST_CLAIM)", "440 (MATCH_INFO)")
    log = f"10:00:00 {DENIAL}no matching ALLOW entry\n10:00:00 {other.replace('DAEMON', 'NEGOTIATOR')}no matching ALLOW entry"
    advice = sorted(found["advice"] for found in diagnose({"ep1/StartLog": log})["findings"])
    assert [re.search(r"append \S+/(\S+) to (\w+)", text).groups() for text in advice] == [
        ("192.0.2.10", "ALLOW_NEGOTIATOR"),
        ("192.0.2.11", "ALLOW_DAEMON"),
    ]


@pytest.mark.parametrize(
    ("death", "kill", "is_linked"),
    [
        (SIGKILL, "Dec 25 10:00:00 ap1 kernel: Killed process 3", True),
        (SIGKILL, "[12.5] Killed process 3", True),
        (SIGKILL, "Dec 25 10:00:00 ap1 kernel: Killed process 77", False),
        (SIGKILL, "[12.5] Killed process 77", False),
        (SEGFAULT, "Dec 25 10:00:00 ap1 kernel: Killed process 3", False),
        (SIGKILL, "Dec 25 07:00:00 ap1 kernel: Killed process 3", False),
    ],
    ids=["fits", "undated", "other pid", "undated, other pid", "other signal", "other time"],
)
def test_a_kill_for_memory_explains_only_the_death_that_fits(death, kill, is_linked):
    told = diagnose({"ap1/MasterLog": death, "ap1/kern.log": f"{kill} (condor_schedd) total-vm:9kB"})
    assert bool(finding(told, "daemon-crash")["caused_by"]) is is_linked


def test_neither_a_later_hang_nor_a_full_disk_explains_a_segfault():
    hang = f"10:00:10 {RESTART}\n10:30:00 The SCHEDD (pid 4) was killed because it was no longer responding"
    told = diagnose(
        {"ap1/MasterLog": f"{SEGFAULT}\n{hang}", "ap1/SchedLog": "09:59:50 write failed: No space left on device"}
    )
    assert error_roots(told) == ["daemon-crash", "daemon-hung", "disk-full"]


@pytest.mark.parametrize(
    "line", ["About to exec /bin/echo No space left on device", "IWD: /home/a/Too many open files"]
)
def test_a_jobs_own_words_in_a_starter_log_are_no_fault(line):
    log = f"10:00:00 Starting a VANILLA universe job with ID: 1.0\n10:00:00 {line}"
    assert kinds(diagnose({"ep1/StarterLog.slot1": log})) == set()


def test_a_cause_that_only_words_suggest_is_inferred():
    by_words = diagnose({"ap1/job.log": held("Job used more memory than it requested", 26)})
    by_code = diagnose({"ap1/job.log": held("Job used more memory than it requested", 34, 102)})
    assert [finding(told, "out-of-memory")["confidence"] for told in (by_words, by_code)] == ["inferred", "seen"]


@pytest.mark.parametrize(
    ("expiry", "says", "never"),
    [("10:00:01", "JobLeaseDuration", "reach"), ("10:40:00", "reach ep1", "JobLeaseDuration")],
)
def test_a_short_lease_is_blamed_only_if_it_expired_at_once(expiry, says, never):
    error = f'{expiry} (1.0) (50): ERROR "Can no longer talk to condor_starter {EP}" at line 1 in file x'
    told = diagnose(
        {
            "ap1/SchedLog": banner("schedd", AP),
            "ap1/ShadowLog": accepted("1.0", "10:00:00") + error,
            "ep1/StartLog": activated("1.0", "10:00:00") + f"{expiry} slot1: State change: claim lease expired",
        }
    )
    advice = finding(told, "shadow-exception")["advice"]
    assert says in advice and never not in advice


def test_one_job_held_again_and_again_is_not_many_jobs():
    reason = "Job was held.\n\tover\n\tCode 34 Subcode 102"
    log = "".join(logged(12, f"10:0{n}:00", reason) + logged(13, f"10:0{n}:30", "Job was released.") for n in range(6))
    assert "└ held 6 times\n" in run("snapshot", "-", input=log).stdout


def test_verbs_agree_with_their_jobs():
    lost = "".join(
        accepted(f"1.{n}", "10:00:00", 50 + n) + f"10:00:00 (1.{n}) ({50 + n}): Can no longer talk to x\n"
        for n in (0, 1)
    )
    summary = finding(diagnose({"ap1/ShadowLog": lost}), "job-disconnected")["summary"]
    assert summary == "2 jobs lost contact with ep1, and are trying to reconnect"


def test_a_mails_file_name_is_no_host(tmp_path):
    mail = tmp_path / "004_mail.txt"
    mail.write_text(
        dated("StartLog says:\n10:00:00 Starter pid 24 died on signal 11 (x)\n" + shadowed("1.0", "10:00:00"))
    )
    text = run("snapshot", mail).stdout
    story = text[text.index("Problems") : text.index("  > ")]
    assert "A starter on the execute host died" in story and "004_mail" not in story


@pytest.mark.parametrize(
    "reason",
    [
        "Transfer input files failure at access point ap1. Details: reading from file /home/a/x`reboot`y: (errno 2) No such file",
        "Transfer input files failure at access point ap1. Details: writing to file /home/`reboot`/y: (errno 28) No space",
    ],
    ids=["in the text", "in a command's argument"],
)
def test_a_file_name_with_backticks_never_becomes_a_command(reason):
    log = held(reason, 13, int(re.search(r"errno (\d+)", reason)[1]))
    told = diagnose({"ap1/job.log": log})["findings"][0]
    assert "reboot" in told["advice"] and "`reboot`" not in prose(told)
    pages = [
        run("snapshot", "--format", "html", "-", input=log).stdout,
        MarkdownIt().render(run("snapshot", "--format", "markdown", "-", input=log).stdout),
    ]
    for page in pages:
        commands = [html.unescape(code) for code in re.findall(r"(?<!<pre>)<code>(.*?)</code>", page)]
        assert commands and all(command.startswith(("condor_release ", "df -h $'")) for command in commands)


def test_lines_that_differ_in_any_telling_field_are_not_folded_together():
    log = "10:00:00 IPVERIFY: unable to resolve IP address of a.test\n10:00:01 IPVERIFY: unable to resolve IP address of b.test"
    summaries = sorted(found["summary"] for found in diagnose({"ep1/StartLog": log})["findings"])
    assert summaries == ["ep1 cannot resolve a.test", "ep1 cannot resolve b.test"]
