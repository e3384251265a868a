"""Stand-ins for HTCondor's tools and for `ps`, which print what the real ones do."""

import time

from condortui.answers.job_ads import queue_query
from condortui.answers.pool_ads import collector_query
from tests.replies import IDLE, SITE_FILE, job_ad, table

DAEMONS = ("master", "collector", "schedd", "startd")


def master_ad(host, age=0, **more):
    return {"MyType": "DaemonMaster", "Name": host, "Machine": host, "LastHeardFrom": int(time.time() - age), **more}


class Condor:
    def __init__(self, sshd, logs):
        self.sshd, self.logs = sshd, logs
        (logs / ".startd_address").write_text("<127.0.0.1:1>\n")
        self.restore()

    def restore(self):
        self.configure()
        self.run(*DAEMONS)
        self.pool(master_ad("cm"))
        self.queue(job_ad("1.0", IDLE, "09:00:00"))
        self.prints("condor_history", "")

    def tool(self, name, script):
        """The file is replaced whole, since a query may be running it."""
        self.sshd.tool("next", f'echo "{name} $1 $2" >> {self.sshd.home}/calls\n{script}')
        (self.sshd.home / "bin/next").rename(self.sshd.home / "bin" / name)

    def prints(self, name, text, first=""):
        self.tool(name, f"{first}\ncat <<'END'\n{text}\nEND")

    def calls(self, start):
        file = self.sshd.home / "calls"
        return sum(line.startswith(start) for line in file.read_text().splitlines()) if file.exists() else 0

    def configure(self, more="", **knobs):
        """`STARTD__X` means STARTD.X."""
        knobs = {"LOG": self.logs, "DAEMON_LIST": " ".join(DAEMONS).upper(), "COLLECTOR_HOST": "elsewhere", **knobs}
        dump = "".join(
            f"{knob.replace('__', '.')} = {value}\n # at: {SITE_FILE}, line {line}\n # raw: {value}\n"
            for line, (knob, value) in enumerate(knobs.items(), 1)
        )
        first = f'case "$1" in LOG) echo {knobs["LOG"]}; exit;; -verbose) ;; *) exit 1;; esac'
        self.prints("condor_config_val", dump + more, first)

    def run(self, *daemons, first_pid=10):
        lines = [f"{first_pid + n} 0 0 02:00:00 Ss {f'condor_{daemon}'[:15]}" for n, daemon in enumerate(daemons)]
        self.prints("ps", "\n".join(["1 0 0 9-00:00:00 Ss systemd", r"5 1000 1000 00:01 S odd\cname", *lines]))

    def pool(self, *ads):
        self.prints("condor_status", table(collector_query().columns, ads), 'case "$3" in *Accounting*) exit;; esac')

    def queue(self, *ads):
        self.prints(
            "condor_q",
            table(queue_query().columns, ads),
            first='[ "$2" = -stream-results ] || [ "$2" = -long ] || exit 0',
        )
