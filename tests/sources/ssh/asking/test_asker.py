"""Asking a host how things are now, through a real sshd."""

import shutil
import threading
import time
from contextlib import closing

import pytest

from condortui.cli.reading import read_once
from condortui.model.answer import Question
from condortui.model.intake import HostReport, Link
from condortui.model.settings import Settings, Ssh
from condortui.sources.plan import Plan
from condortui.sources.ssh.asking.analyst import Analyst
from condortui.sources.ssh.asking.asker import Asker, NotAsked
from condortui.sources.ssh.reporter import Reporter
from condortui.sources.ssh.session import Sessions
from condortui.sources.ssh.transport.prompts import Prompter
from condortui.sources.targets import Target
from tests.helpers import as_json, dated, kinds, pump, until
from tests.replies import HELD, IDLE, SITE_FILE, job_ad, queue
from tests.samples import held
from tests.sources.ssh.condor import DAEMONS, Condor
from tests.sources.ssh.helpers import both_transports, following, run_on

EVERYTHING = set(map(Question, ("processes", "config", "collector", "startd", "queue", "factories", "history")))
EVERYTHING |= {Question.VITALS, Question.PROGRESS}
QUESTIONS_OF = {
    "ps": {Question.PROCESSES},
    "condor_config_val": {Question.CONFIG},
    "condor_status": {Question.COLLECTOR, Question.STARTD, Question.VITALS},
    "condor_q": {Question.QUEUE, Question.FACTORIES, Question.PROGRESS},
    "condor_history": {Question.HISTORY},
}
FAULTS = {
    "missing": ("exit 127", "is not installed"),
    "slow": (None, "did not answer in time"),
    "denied": ("echo 'Error: permission denied' >&2; exit 1", "permission denied"),
    "denied with status 0": ("echo 'Error: permission denied' >&2", ""),
    "rubbish": (r"printf '<html>\377\033[2J oops\n'", ""),
}


def read(sshd, source="ap1", **ssh):
    plan = Plan()
    plan.add(source)
    return read_once(plan, Settings(ssh=Ssh(config=str(sshd.config), **ssh)))


def answered(engine):
    answers = engine.pool.hosts["ap1"].answers
    return {question for question in EVERYTHING if answers.to(question)}


def failures(engine):
    host = engine.pool.hosts.get("ap1")
    return {question: answer.failure for (question, _), answer in host.answers.failures.items()} if host else {}


@pytest.fixture
def connect(condor):
    sessions = Sessions(Ssh(config=str(condor.sshd.config)), Prompter(None))
    yield lambda transport="paramiko": sessions.open(Target("ap1", "ap1"), transport, sudo=False)
    sessions.close_all()


def asker_for(answers):
    return Asker(
        "ap1", 60, answers.append, lambda config: False, ask_daemons=True, discovers=False, keeps_arguments=True
    )


@both_transports
def test_a_healthy_host_answers_everything(condor, transport):
    engine = read(condor.sshd, transport=transport)
    assert (answered(engine), failures(engine)) == (EVERYTHING, {})
    host = engine.pool.hosts["ap1"]
    assert all(host.answers.processes.value.of(daemon) for daemon in DAEMONS)
    assert host.report.not_asked is None
    assert [job["id"] for job in as_json(engine)["jobs"]] == ["ap1#1.0"]


@pytest.mark.parametrize("shell", ["tcsh", "busybox"])
def test_other_shells_answer_the_same(condor, shell):
    program = shutil.which(shell) or pytest.skip(f"{shell} is not installed")
    if shell == "tcsh":
        condor.sshd.login(f'printf Welcome; exec {program} -c "$SSH_ORIGINAL_COMMAND"')
    else:
        for applet in ("awk", "timeout", "date", "ls", "grep", "head", "tr"):
            (condor.sshd.home / "bin" / applet).symlink_to(program)
        condor.sshd.login(
            f'case "$SSH_ORIGINAL_COMMAND" in *sftp*) exec $SSH_ORIGINAL_COMMAND;; esac; exec {program} sh'
        )
    assert answered(read(condor.sshd)) == EVERYTHING


def test_a_timeout_program_that_takes_other_arguments_is_not_used(condor):
    condor.tool("timeout", 'echo "timeout: can\'t execute $1" >&2; exit 127')
    assert answered(read(condor.sshd, f"ap1:{condor.logs}")) == EVERYTHING


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("tool", QUESTIONS_OF)
def test_a_command_that_fails_is_never_an_empty_queue_or_a_dead_daemon(condor, stopwatch, tool, fault):
    script, reason = FAULTS[fault]
    (condor.logs / "job.log").write_text(dated(held("why")))
    condor.queue(job_ad("1.0", HELD, "09:00:00", HoldReason="why"))
    condor.tool(tool, script or stopwatch.delay())
    engine = read(condor.sshd, f"ap1:{condor.logs}")
    assert set(failures(engine)) == QUESTIONS_OF[tool]
    assert all(reason in failure for failure in failures(engine).values())
    assert not answered(engine) & QUESTIONS_OF[tool]
    told = as_json(engine)
    assert [job["status"] for job in told["jobs"]] == ["held"]
    assert "daemon-down" not in kinds(told)


def test_a_login_that_is_slow_is_not_taken_for_one_with_no_shell(condor, stopwatch):
    profile = f'case "$SSH_ORIGINAL_COMMAND" in *sftp*) ;; *) echo Welcome; {stopwatch.delay()};; esac'
    condor.sshd.login(f'{profile}; exec sh -c "$SSH_ORIGINAL_COMMAND"')
    engine = read(condor.sshd, f"ap1:{condor.logs}")
    assert engine.pool.hosts["ap1"].report.not_asked is None
    assert set(failures(engine)) == {Question.CONFIG, Question.PROCESSES}
    assert all("did not answer in time" in failure for failure in failures(engine).values())


def test_a_hung_collector_does_not_hide_the_queue(condor, stopwatch):
    condor.tool("condor_status", f'[ "$1" = -direct ] || {stopwatch.delay()}')
    assert answered(read(condor.sshd)) == EVERYTHING - {Question.COLLECTOR, Question.VITALS}


@pytest.mark.parametrize(("state", "seconds"), [("Ss", 30), ("Ts", 10)])
def test_a_hung_schedd_is_given_up_on_after_one_question(condor, stopwatch, state, seconds):
    condor.prints(
        "ps", f"1 0 0 9-00:00:00 Ss systemd\n9 0 0 02:00 Ss condor_master\n10 0 0 02:00 {state} condor_schedd"
    )
    condor.tool("condor_q", stopwatch.delay())
    began = stopwatch.now
    assert set(failures(read(condor.sshd))) == QUESTIONS_OF["condor_q"]
    assert stopwatch.now - began == seconds


def test_a_snapshot_waits_out_the_stall_of_a_healthy_schedd(condor, stopwatch):
    """It stalls for a little over 20 s, which is two of our timeouts."""
    is_stalled = f'[ "$(grep -c condor_q {condor.sshd.home}/calls)" -le 2 ]'
    condor.tool("condor_q", f"if {is_stalled}; then {stopwatch.delay()}; fi")
    engine = read(condor.sshd)
    assert (answered(engine), failures(engine)) == (EVERYTHING, {})
    assert "daemon-struggles" not in kinds(as_json(engine))


def test_a_machine_without_htcondor_is_not_a_dead_host(condor):
    (condor.sshd.home / "bin/condor_config_val").unlink()
    condor.run()
    engine = read(condor.sshd, f"ap1:{condor.logs}")
    assert (answered(engine), set(failures(engine))) == (set(), {Question.CONFIG})


@both_transports
def test_a_failed_question_is_asked_again(condor, impatient, transport):
    condor.tool("condor_q", "exit 1")
    with following(condor.sshd, "ap1", transport=transport) as engine:
        pump(engine, lambda: Question.QUEUE in failures(engine))
        condor.restore()
        pump(engine, lambda: answered(engine) == EVERYTHING and not failures(engine))


def test_a_slow_query_rests_twenty_times_as_long(condor, connect, stopwatch):
    condor.tool("condor_history", f'[ "$1" != -match ] || {stopwatch.delay(2)}')
    answers, session = [], connect()
    asker = asker_for(answers)
    asker.ask_the_host(session)
    asker.ask_its_daemons(session)
    assert [answer.reply.seconds for answer in answers if answer.reply.question is Question.HISTORY] == [2]
    for later, calls in [(39, 1), (1, 2)]:
        stopwatch.now += later
        asker.ask_the_host(session)  # Even a new session does not cut the rest short.
        asker.ask_its_daemons(session)
        assert condor.calls("condor_history -match") == calls


def test_a_new_daemon_is_asked_without_the_wait_that_the_old_one_earned(condor, connect, stopwatch):
    condor.tool("condor_q", f"{stopwatch.delay(2)}; exit 1")
    answers, session = [], connect()
    asker = asker_for(answers)
    asker.ask_the_host(session)
    asker.ask_its_daemons(session)
    condor.restore()
    condor.run(*DAEMONS, first_pid=500)
    for later in (31, 4):
        stopwatch.now += later
        for one_round in asker.due_rounds(session):
            one_round()
    assert [answer.failure for answer in answers if answer.reply.question is Question.QUEUE][-1] is None


@both_transports
def test_a_round_on_a_session_that_was_replaced_says_nothing(condor, connect, transport):
    condor.tool("condor_status", "sleep 60")
    answers, old = [], connect(transport)
    asker = asker_for(answers)
    asker.ask_the_host(old)
    (stale_round,) = asker.due_rounds(old)
    assert asker.due_rounds(old) == []
    thread = threading.Thread(target=stale_round)
    thread.start()
    until(lambda: condor.calls("condor_status"))
    condor.restore()
    with closing(old.connection):
        asker.ask_the_host(new := connect(transport))
    asker.ask_its_daemons(new)
    thread.join()
    assert {answer.reply.question for answer in answers} == EVERYTHING
    assert [answer.failure for answer in answers if answer.failure] == []


def test_secrets_in_config_and_in_job_arguments_are_masked(condor):
    more = (
        f"CRON_ARGS = -p hunter2\n # at: {SITE_FILE}, line 8\n # raw: -p $(DB_PASSWORD)\n"
        f"API_TOKEN @=end\n   hunter3\n   hunter4\n@end\n # at: {SITE_FILE}, line 9\n # raw: \n #     hunter3\n"
    )
    condor.configure(more, DB_PASSWORD="hunter2", URL="https://me:hunter5@example.org/")
    arguments = ["--token hunter6", "password=hunter7 x", "#[Unclosed=hunter8"]
    condor.queue(*(job_ad(f"1.{n}", IDLE, "09:00:00", Args=text) for n, text in enumerate(arguments)))
    answers = read(condor.sshd).pool.hosts["ap1"].answers
    assert "hunter" not in repr(answers.replies())
    assert (answers.config.value("CRON_ARGS"), answers.config.value("API_TOKEN")) == ("-p ***", "***")
    assert [ad.arguments for ad in answers.to(Question.QUEUE).value] == ["--token ***", "password=*** x", "#..."]


@pytest.mark.parametrize(
    ("requirements", "start", "is_analysed"),
    [
        ("TARGET.Memory > 5", "MY.Memory < 0", True),
        ("TARGET.Realm == MY.Wanted", "MY.Memory < 0", False),
        ("TARGET.Memory > 5", "TARGET.RealmToken == MY.Realm", False),
        ('TARGET.RealmToken == "hunter2"', "MY.Memory < 0", False),
    ],
)
def test_a_job_is_not_judged_by_an_attribute_that_was_masked(condor, connect, requirements, start, is_analysed):
    job = {"Requirements": requirements, "RealmToken": '"hunter2"', "Wanted": "toLower(RealmToken)"}
    condor.prints("condor_q", "\n".join(f"{name} = {value}" for name, value in job.items()))
    refusal = f'"ep1"\t"Unclaimed"\t"{start}"\tfalse'
    more_columns = """shift 3; shift 4; for _; do printf '\\tfalse'; done; echo"""
    condor.tool("condor_status", f"""[ "$1" = -ads ] || exit 0; cat >/dev/null; printf '{refusal}'; {more_columns}""")
    answers, session = [], connect()
    analyst = Analyst(answers.append, timeout=60, follow=False)
    analyst.take_queue(queue("ap1", "10:00:00", job_ad("1.0", IDLE, "09:00:00")), None, session)
    analyst.analyse("ap1", session)
    assert [answer.failure for answer in answers] == ([None] if is_analysed else [])


def test_a_knob_of_several_lines_is_read_as_one(condor):
    condor.configure(
        f"X @=end\n   SET Foo 1\n   BAR = 2\n@end\n # at: {SITE_FILE}, line 6\n # raw: \n #     SET Foo $(Y)\n #     BAR = 2\n"
    )
    setting = read(condor.sshd).pool.hosts["ap1"].answers.config.get("X")
    assert setting[:5] == ("X", "SET Foo 1 BAR = 2", "SET Foo $(Y) BAR = 2", SITE_FILE, 6)


def test_a_site_that_keeps_no_history_is_not_asked_for_it(condor):
    condor.configure(HISTORY="")
    assert answered(read(condor.sshd)) == EVERYTHING - {Question.HISTORY}


@pytest.mark.parametrize("reason", NotAsked)
def test_a_host_that_is_not_asked_says_why(sshd, logs, reason):
    condor = Condor(sshd.start(sftp_only=reason is NotAsked.NO_SHELL), logs)
    if reason is NotAsked.NO_FS:
        condor.configure(SEC_DEFAULT_AUTHENTICATION_METHODS="IDTOKENS, FS_REMOTE")
    if reason is NotAsked.ANOTHER_FOLDER:
        condor.configure(LOG="/var/log/another")
    engine = read(sshd, f"ap1:{logs}", ask_daemons=reason is not NotAsked.TURNED_OFF)
    assert (engine.pool.hosts["ap1"].report.not_asked, failures(engine)) == (reason, {})
    assert answered(engine) == ({Question.PROCESSES, Question.CONFIG} if reason is NotAsked.NO_FS else set())
    if reason is not NotAsked.TURNED_OFF:
        assert f"its daemons are not asked: {reason}" in run_on(sshd, f"ap1:{logs}", "paramiko", "doctor").stdout


def test_doctor_asks_each_question_once_and_says_what_it_could_not_check(condor):
    condor.tool("condor_history", "exit 127")
    printed = run_on(condor.sshd, "ap1", "paramiko", "doctor").stdout
    assert "could not check the job history: condor_history is not installed" in printed
    assert "→ Put condor_history on the PATH" in printed and printed.count("✖") == 1
    assert [condor.calls(tool) for tool in ("ps", "condor_status", "condor_q", "condor_history")] == [1, 3, 3, 1]


def test_threads_do_not_undo_each_others_changes_to_a_report():
    sent = []

    def send(report):
        time.sleep(0.001)  # A full queue makes the sender wait.
        sent.append(report)

    reporter = Reporter(HostReport("ap1", Link.LIVE), send)
    threads = [threading.Thread(target=reporter.add_notes, args=(str(n),)) for n in range(30)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [len(report.notes) for report in sent] == list(range(1, 31))


def test_the_config_says_when_the_programs_that_it_names_were_changed(condor, logs, tmp_path):
    (wrapper := tmp_path / "wrapper").touch()
    condor.configure(USER_JOB_WRAPPER=f"{wrapper} -x", CERTIFICATE_MAPFILE="/no/such/file", EVENT_LOG=wrapper)
    with following(condor.sshd, f"ep1:{logs}") as engine:
        config = pump(engine, lambda: engine.pool.config("ep1"))
    assert config.named_files_changed == {"USER_JOB_WRAPPER": int(wrapper.stat().st_ctime)}
