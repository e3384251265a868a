"""Forms that the test pools cannot print: older layouts, a site's own words, systemd, and mails."""

import json
from email.message import EmailMessage

import pytest

from tests.helpers import problems, prose, run, snapshot

UNIT = "● condor.service - Condor Distributed High-Throughput-Computing\n   Loaded: loaded (/lib/condor.service)\n"
SYSTEMD = "Mar 05 09:10:11 ep1.example.org systemd[1]: "
HELD_ROW = (
    " 12.0   bob   3/4 10:00 Cannot access initial working directory /home/bob/größe: No such file or directory\n"
)
STEPS = "The Requirements expression for job 7.000 reduces to these conditions:\n\nStep    Matched  Condition\n"
OLD_ANALYSIS = """\
026.000:  Run analysis summary.  Of 8 machines,
      8 are rejected by your job's requirements
      0 reject your job because of their own requirements
      0 are available to run your job

    Condition                         Machines Matched    Suggestion
    ---------                         ----------------    ----------
1   ( target.Arch == "INTEL" )        0                   MODIFY TO "X86_64"
2   ( target.OpSys == "LINUX" )       8
"""


def the_problem(text, *options):
    (problem,) = problems(snapshot("-", *options, input=text))
    return problem


ANSWERS = [
    ("Job exceeded the site's wall time limit of 48 hours", "job-held", "longer run time"),
    ("Your job used 12 GB of disk, more than the 10 GB that it requested.", "job-held", "Raise request_disk"),
    ("Job used 9 GB of RAM, over its 4 GB", "job-held", "request_memory"),
    ('RemoveReason = "Removed: running for more than 72 hours"', "policy-removed", "longer run time"),
    ("Remove reason: DiskUsage above the limit of this site", "policy-removed", "Raise request_disk"),
    ("009 (012.000.000) 2024-01-02 10:01:00 Job was aborted.\n\tScratch over limit\n...", "policy-removed", "disk"),
    ('I get: "Error from slot1@ep7: Job has gone over memory limit of 2048 megabytes."', "out-of-memory", "ep7"),
    ('VacateReason = "Transfer input files failure at access point ap1: (errno 2)"', "transfer-failed", "Input"),
    (HELD_ROW, "job-held", "/home/bob/größe"),
    (OLD_ANALYSIS, "no-match", 'no slot meets target.Arch == "INTEL"'),
    (f"{STEPS}[7] 0 TARGET.A\n[8] 40 TARGET.B\n[9] 40 [7] || [8]\n[10] 0 TARGET.C", "no-match", "meets TARGET.C"),
    (f"{STEPS}[7] 0 TARGET.A\n[8] 0 TARGET.B\n[9] 0 [7] || [8]", "no-match", "TARGET.A || TARGET.B"),
    ('Name = "slot1@ep1"\nState = "Owner"\nActivity = "Idle"\nCpus = 8\nStart = false', "start-refuses", "ep1"),
    ("-- Failed to fetch ads from: <192.0.2.4:9618> : ap4\nSECMAN:2007:Failed.", "command-failed", "schedd on ap4"),
    ("[bob@ap1 ~]$ condor_rm 12\nERROR: the widget is stuck", "command-failed", "the widget is stuck"),
    (f"{UNIT}   Active: inactive (dead)", "daemon-error", "systemctl enable --now condor"),
    (f"{UNIT}   Active: inactive (dead) since Tue 2024-03-05 09:10:11 CET; 2s ago", "daemon-stopped", "09:10:11"),
    (
        f"{UNIT}   Active: failed (Result: signal) since Tue 2024-03-05 09:10:11 CET; 1h ago\n"
        " Main PID: 812 (code=killed, signal=SEGV)",
        "daemon-crash",
        "SIGSEGV",
    ),
    (
        f'{SYSTEMD.replace("systemd[1]", "condor_master[8]")}ERROR "No log folder" at line 1 in file x.cpp\n'
        f"{SYSTEMD}condor.service: Main process exited, code=exited, status=4/NOPERMISSION\n"
        f"{SYSTEMD}Stopped Condor Distributed High-Throughput-Computing.",
        "daemon-crash",
        "The master on ep1 died: No log folder",
    ),
    (
        "Dec 25 10:00:00 ep1 sshd[5]: error: maximum authentication attempts exceeded\n"
        "Dec 25 10:00:01 ep1 condor_startd[77]: PERMISSION DENIED to condor@pool from host 192.0.2.11 for command "
        "442 (REQUEST_CLAIM), access level DAEMON: reason: DAEMON authorization policy denies IP address 192.0.2.11",
        "permission-denied",
        "ep1 refuses claims",
    ),
    (
        "012 (xxx.000.000) 2024-01-02 10:01:00 Job was held.\n\tFailed to execute '/home/a/run.sh': (errno=8: "
        "'Exec format error')\n\tCode 6 Subcode 8\n...",
        "exec-failed",
        "condor_release JOB",
    ),
    (
        "10/30/24 10:32:00 Slot type 3 needs a fraction\n"
        "10/30/24 10:32:00 **** condor_startd (condor_STARTD) pid 37 EXITING WITH STATUS 4",
        "daemon-crash",
        "exited with status 4: Slot type 3 needs a fraction",
    ),
    (
        "10/30/24 10:32:00 The log my.dag.nodes.log is on NFS.\n"
        "10/30/24 10:32:00 ERROR: Warning is fatal error because of DAGMAN_USE_STRICT setting\n"
        "10/30/24 10:32:00 Aborting DAG...",
        "dag-failed",
        "A DAG failed: The log my.dag.nodes.log is on NFS",
    ),
    (
        "10/30/24 10:32:00 JobRouter failure (src=7.0,route=Slurm): failed to submit job",
        "job-not-routed",
        "cannot submit job 7.0",
    ),
]


@pytest.mark.parametrize(("text", "kind", "words"), ANSWERS)
def test_a_paste_gets_its_answer_as_a_file_and_in_a_folder(text, kind, words, tmp_path):
    (tmp_path / "paste.txt").write_text(text + "\n")
    for source in (tmp_path, tmp_path / "paste.txt"):
        (problem,) = problems(snapshot(source))
        assert problem["kind"] == kind
        assert words in prose(problem)
        assert "paste.txt" not in prose(problem)
        assert tmp_path.name not in prose(problem)


@pytest.mark.parametrize(
    "text",
    [
        'RemoveReason = "over the memory limit, so I stopped it (by user alice)"',
        f'{UNIT}   Active: active (running) since Mon 2023-01-09 08:00:01 UTC; 3 days ago\n   Status: "All is well"',
        f"{SYSTEMD}Stopping Condor...\n{SYSTEMD}Stopped Condor.\n{SYSTEMD}Started Condor.",
        "001 (XXX.000.000) 2024-01-02 10:00:05 Job executing on host: <192.0.2.2:9618>\n...\n" * 2,
    ],
)
def test_what_is_well_is_no_problem(text):
    assert problems(snapshot("-", input=text + "\n")) == []


def test_an_ad_that_a_daemon_logged_stays_part_of_its_line():
    told = snapshot("-", input='Here:\n\n12/25/26 10:00:00 The ad is\nHoldReason = "Disk over limit"\nJobStatus = 5\n')
    assert told["jobs"] == []


def test_prose_alone_is_refused_with_what_to_give():
    result = run("snapshot", "-", input="Our jobs go over their memory limit. What can we do?\n")
    assert result.exit_code == 2
    assert "condor_q -hold" in result.stderr


def test_output_that_we_cannot_read_gets_no_all_clear_and_prose_does():
    line = "12/25/26 10:00:00 ** condor_startd (CONDOR_STARTD) STARTING UP\n\n"
    assert "No problems" in run("snapshot", "-", input=f"Good morning.\n\n{line}That is all.\n").stdout
    assert "No problems" not in run("snapshot", "-", input=f"{line}WidgetError: it is stuck\n").stdout


def test_a_paste_leads_with_what_went_wrong_even_if_it_is_over():
    runs = (f"001 (024.006.000) 11/16 0{n}:05:40 Job executing on host: <192.0.2.{n}:9668>\n...\n" for n in (1, 2))
    ended = "005 (024.006.000) 11/16 03:00:00 Job terminated.\n\t(1) Normal termination (return value 0)\n...\n"
    report = run("snapshot", "-", input="".join(runs) + ended).stdout
    assert "\n✖ Job 24.6 started again" in report


@pytest.mark.parametrize("form", ["json", "html", "bundle"])
def test_a_pasted_ad_gives_away_neither_arguments_nor_environment(form, tmp_path):
    ad = 'ClusterId = 3\nJobStatus = 5\nHoldReason = "Stuck"\nArgs = "-x zebra42"\nEnvironment = "K=zebra42"\n'
    run("snapshot", "-", "--format", form, "-o", tmp_path / "out", input=ad)
    if form == "bundle":
        text = json.dumps(snapshot(tmp_path / "out", "--with-arguments"))
    else:
        text = (tmp_path / "out").read_text()
    assert "Stuck" in text
    assert "zebra42" not in text


@pytest.mark.parametrize("form", ["quoted-printable", "base64", "latin-1", "html", "attached"])
def test_a_saved_mail_reads_as_its_text(form, tmp_path):
    mail, body = EmailMessage(), f"Hello,\n\n{HELD_ROW}"
    mail["Subject"] = "ERROR: my job is held"
    if form == "html":
        mail.set_content(f"<div>Hello,</div><div><br></div><div>{HELD_ROW}</div>", subtype="html")
    elif form == "attached":
        mail.set_content("Hello")
        mail.add_attachment(b"\0\1", maintype="image", subtype="png")
        mail.add_attachment(HELD_ROW.encode(), maintype="application", subtype="octet-stream", filename="q.txt")
    elif form == "latin-1":
        mail.set_content(body, charset=form, cte="8bit")
    else:
        mail.set_content(body, cte=form)
    (tmp_path / "mail.eml").write_bytes(mail.as_bytes())
    for source in (tmp_path, tmp_path / "mail.eml"):
        assert list(map(prose, problems(snapshot(source)))) == [prose(the_problem(HELD_ROW))]
