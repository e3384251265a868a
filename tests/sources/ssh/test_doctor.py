from tests.sources.ssh.condor import Condor
from tests.sources.ssh.helpers import both_transports, run_on
from tests.sshd import free_port


@both_transports
def test_doctor_names_the_step_that_fails(sshd, logs, transport):
    Condor(sshd, logs)
    sshd.configure(
        f"Host dead\n Port {free_port()}\nHost stranger\n HostKeyAlias stranger\nHost locked\n User nobody-here\n PubkeyAuthentication no"
    )
    result = run_on(sshd.start(), f"good:{logs}", transport, "doctor", "dead", "stranger", "locked", "lost:/nowhere")
    assert [line[4:19].strip() for line in result.stdout.splitlines() if "✖" in line] == [
        "connect",
        "host key",
        "login",
        "log folder",
    ]
    assert (result.exit_code, result.stdout.count("→"), result.stdout.count("✔ clock")) == (0, 4, 1)
