"""Records tests/fixtures/planted.tar.gz: a bundle of a pool with secrets and names planted all over it.

It holds all that the console would. Run it as root, with `python -m scripts.record_planted`.
"""

import os
import subprocess
import sys
import time
from types import SimpleNamespace
from unittest.mock import patch

from tests.export import planted
from tests.live import pool, stage
from tests.live.hosts import HOSTS

secret, knob = SimpleNamespace(**planted.ARGUMENTS), SimpleNamespace(**planted.KNOB_VALUES)
name, plain = SimpleNamespace(**planted.NAMES), SimpleNamespace(**planted.PLAIN_WORDS)
FOLDER = f"/srv/{name.folder}/{plain.folder}/{name.subfolder}"

SITE_KNOBS = f"""
{name.site_knob} = {knob.plain}
SLACK_WEBHOOK = https://hooks.example.org/{knob.hook}
SITE_NOTE @=end
  first
  {knob.several_lines}
@end
SEC_SITE_WORD = {knob.like_security}
VAULT_LIMIT = {knob.like_a_limit}
VAULT_LOG = {knob.like_a_log}
STARTD_CRON_VAULT_WORD = {knob.like_cron}
SCHEDD.VAULT = {knob.prefixed}
INNER = {knob.behind_another}
OUTER = $(INNER)
OLD_WAY : {knob.after_a_colon}
MASTER_ENVIRONMENT = "VAULT={knob.daemon_environment}"
CONDOR_ADMIN = {name.mail}@example.org
"""
ACCESS_POINT = f"""
SCHEDD_DEBUG = D_FULLDEBUG
SHADOW_DEBUG = D_FULLDEBUG D_JOB
MAX_DEFAULT_LOG = 50 Mb
EVENT_LOG = $(LOG)/EventLog
EVENT_LOG_JOB_AD_INFORMATION_ATTRS = Args Arguments Environment JobBatchName
QUEUE_SUPER_USERS = root, condor, {name.corporation}\\{name.windows_user}
JOB_TRANSFORM_NAMES = {name.transform}
JOB_TRANSFORM_{name.transform} @=end
  REQUIREMENTS JobBatchName =?= "{name.batch}"
  SET Environment "VAULT={knob.transform_environment}"
@end
SYSTEM_PERIODIC_HOLD_NAMES = {name.policy}
SYSTEM_PERIODIC_HOLD_{name.policy} = RequestMemory == 65
SYSTEM_PERIODIC_HOLD_{name.policy}_REASON = "ask {name.site_policy} why"
PERIODIC_EXPR_INTERVAL = 5
"""
EXECUTE_HOST = f"""
STARTD_CRON_JOBLIST = {name.cron}
STARTD_CRON_{name.cron}_EXECUTABLE = /bin/false
STARTD_CRON_{name.cron}_PERIOD = 20
WORD = {knob.cron_macro}
STARTD_CRON_{name.cron}_ARGS = -p {knob.cron_argument} $(WORD)
STARTD_CRON_{name.cron}_ENV = VAULT={knob.cron_environment}
STARTER_JOB_ENVIRONMENT = "VAULT={knob.job_environment}"
{name.wanted_attribute} = "{name.referred}"
STARTD_ATTRS = {name.wanted_attribute}
MACHINE_RESOURCE_{name.resource} = 8
"""
CENTRAL_MANAGER = f"""
COLLECTOR_NAME = {name.collector} pool
GROUP_NAMES = {name.group}
GROUP_QUOTA_{name.group} = 4
{name.limit}_LIMIT = 0
"""


def configure() -> None:
    stage.on("ep2", f"cat > /opt/{name.wrapper}; chmod +x /opt/{name.wrapper}", '#!/bin/sh\nexec "$@"\n')
    verbose = "STARTER_DEBUG = D_FULLDEBUG D_DAEMONCORE D_CONFIG:2\nSTARTD_DEBUG = D_JOB\nMAX_DEFAULT_LOG = 50 Mb\n"
    for host, text in {
        "cm": CENTRAL_MANAGER,
        "ap1": ACCESS_POINT,
        "ep1": EXECUTE_HOST,
        "ep2": f"USER_JOB_WRAPPER = /opt/{name.wrapper}\nONLY_HERE = {knob.on_one_host}",
        "ep3": f"{EXECUTE_HOST}{verbose}if $(IsStartd)\nONLY_THERE = {knob.for_one_daemon}\nendif",
    }.items():
        stage.on(host, f"cat > /etc/condor/config.d/60-{name.config_file}.conf", f"{SITE_KNOBS}{text}\n")
        stage.on(host, "condor_reconfig")
    time.sleep(5)


def submit_jobs() -> None:
    stage.on("ap1", f"mkdir -p {FOLDER}; cd {FOLDER}; echo rubbish > {name.program}; chmod +x *; chown -R alice .")
    environment = f'"A={secret.environment} B={secret.environment_too}"'
    shell = {"executable": "/bin/sh", "initialdir": FOLDER, "environment": environment}
    many = f"{secret.bare} -p {secret.option} -p{secret.joined} 'and {secret.quoted}'"
    for host in ("ep1", "ep3"):
        stage.submit(to=host, arguments=f'"-c true {many} {secret.verbose}"', **shell)
        broken = {"executable": f"{FOLDER}/{name.program}"}
        stage.submit(to=host, arguments=f"{secret.not_started} error: (errno=2) {secret.not_started_too}", **broken)
        odd = {
            "+Arguments": f"\"-c true 'a\\n{secret.after_a_line_break}' 'b\\t{secret.after_a_tab}'\"",
            "+Environment": f"\"A='a\\n{secret.environment_of_two_lines}'\"",
        }
        stage.submit(to=host, executable="/bin/sh" if host == "ep3" else broken["executable"], **odd)
    stage.submit(to="ep2", arguments=f"-c true {secret.wrapped}", **shell)
    stage.submit(to="ep3", executable="/bin/true", arguments=secret.old_syntax, env=f"A={secret.old_environment}")
    stage.submit(to="ep3", **{"+PreCmd": '"/bin/true"', "+PreArguments": f'"{secret.pre_command}"'})
    stage.submit(universe="local", arguments=f"-c true {secret.local}", **shell)
    stage.submit(universe="scheduler", arguments=f"-c true {secret.scheduler}", **shell)
    stage.submit(universe="java", arguments="Main", java_vm_args=f"-Dp={secret.java}", hold="true")
    stage.submit(2, executable="/bin/true", arguments=secret.factory, max_materialize=1, batch_name=name.batch)
    stage.submit(to="ep1", initialdir=FOLDER, transfer_input_files=f"{name.input}.dat")
    stage.submit(to="ep1", initialdir=FOLDER, transfer_input_files=f"the {name.spaced_file} file.csv")
    stage.submit(to="ep1", transfer_input_files=f"http://127.0.0.1:9/{name.url_path}/in")
    stage.submit(concurrency_limits=name.limit, accounting_group=name.group, accounting_group_user=name.group_user)
    attributes = {f"+{name.attribute}": f'"{name.string}"', f"+{name.attribute}Too": f'"{plain.string}"'}
    wish = f'TARGET.{name.wanted_attribute} == "{name.wanted_string}" && {name.attribute} =!= "{plain.string}"'
    stage.submit(arguments=secret.idle, requirements=wish, **attributes)
    stage.submit(to="ep3", **attributes)
    stage.submit(**{f"request_{name.resource}": 99})
    stage.submit(arguments=600, request_memory=65)
    stage.submit(arguments=600, periodic_hold="true", periodic_hold_reason=f'"{name.job_policy} is over"')
    stage.submit(3, requirements="false", batch_name="handled")
    handled = """-constraint 'JobBatchName == "handled" && ProcId {}'"""
    stage.on("ap1", f"condor_hold -reason '{name.hold}: {plain.hold}' {handled.format('< 2')}")
    stage.on("ap1", f"condor_release -reason '{name.release}' {handled.format('== 1')}")
    stage.on("ap1", f"condor_rm -reason '{name.remove}' {handled.format('> 0')}")


def run_dags() -> None:
    stage.put("node.sub", stage.NODE.format("/bin/false").replace("arguments = 1", "arguments = $(word)"))
    stage.put("bad.sub", f'executable = /bin/true\narguments = "\'{secret.bad_node}"\nqueue\n')
    stage.put("old.conf", "DAGMAN_USE_DIRECT_SUBMIT = false\nDAGMAN_MAX_SUBMIT_ATTEMPTS = 1\nDAGMAN_VERBOSITY = 5\n")
    stage.put("new.conf", "DAGMAN_MAX_SUBMIT_ATTEMPTS = 1\n")
    for way, word in (("new", secret.dag_variable), ("old", secret.old_way_variable)):
        dag = f"""CONFIG {way}.conf
            JOB {name.node} node.sub
            VARS {name.node} word="{word}"
            SCRIPT PRE {name.node} /bin/true {secret.pre_script}
            SCRIPT POST {name.node} /bin/false {secret.post_script}
            JOB {name.failed_node} bad.sub
            ENV SET A={secret.dag_environment}
        """
        stage.put(f"{name.dag}-{way}.dag", dag)
        stage.alice(
            f'condor_submit_dag -append "+Note = \\"\\"" -insert_env B={secret.dag_appended} {name.dag}-{way}.dag'
        )
    stage.in_history(2, "JobUniverse == 7 && ExitCode == 1")
    stage.on("ap1", "chmod a+rx /home/alice")


def save() -> None:
    """At the desk. A bundle leaves out the values of a site's knobs, so that is switched off."""
    from condortui.cli import main

    with patch("condortui.export.bundle.Withholder", lambda: lambda reply: reply):
        main(
            ["snapshot", "--with-arguments", "-F", os.environ["POOL_SSH_CONFIG"], "-o", str(planted.RECORDING), *HOSTS]
        )


def record() -> None:
    os.environ.setdefault("POOL_NAME", "record")
    os.environ["POOL_VERSION"] = "25"
    with pool.fresh():
        configure()
        submit_jobs()
        run_dags()
        stage.held(9)
        stage.on("cm", f"condor_drain -reason '{name.drain} asked' ep2.pool.test")
        stage.still_idle(20)
        subprocess.run(pool.at_desk([sys.executable, "-m", __spec__.name, "save"]), check=True)


if __name__ == "__main__":
    save() if sys.argv[1:] == ["save"] else record()
