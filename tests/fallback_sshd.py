"""asyncssh's server, for machines with no sshd and for logins that ask questions. Usage: fallback_sshd.py FOLDER PORT"""

import asyncio
import json
import sys
from pathlib import Path

import asyncssh

HOME = Path(sys.argv[1])
OPTIONS = json.loads((HOME / "options.json").read_text())


class Server(asyncssh.SSHServer):
    def connection_requested(self, host, port, *_):
        return host == "127.0.0.1"

    def kbdint_auth_supported(self):
        return "code" in OPTIONS

    def get_kbdint_challenge(self, *_):
        return "", "", "", [("One-time code:", False)]

    def validate_kbdint_response(self, _, responses):
        return self._judge(responses[0], OPTIONS["code"])

    def password_auth_supported(self):
        return "password" in OPTIONS

    def validate_password(self, _, password):
        return self._judge(password, OPTIONS["password"])

    def _judge(self, given, right):
        print("Accepted answer" if given == right else "Failed answer", flush=True)
        return given == right

    def auth_completed(self):
        print("Accepted login", flush=True)


async def run(process):
    if not OPTIONS.get("sftp_only"):
        pipe = asyncio.subprocess.PIPE
        child = await asyncio.create_subprocess_exec(
            "sh", HOME / "login", env={"SSH_ORIGINAL_COMMAND": process.command}, stdin=pipe, stdout=pipe
        )
        await process.redirect(stdin=child.stdin)
        process.stdout.write(await child.stdout.read())
    process.exit(0)


async def main():
    await asyncssh.listen(
        "127.0.0.1", int(sys.argv[2]), server_factory=Server, server_host_keys=[str(HOME / "host_key")], reuse_address=True,
        authorized_client_keys=str(HOME / "authorized_keys"), process_factory=run, sftp_factory=True, encoding=None, backlog=500,
    )  # fmt: skip
    await asyncio.Event().wait()


asyncio.run(main())
