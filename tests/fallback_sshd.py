"""asyncssh's server, for machines with no sshd and for logins that ask questions."""

import asyncio
from contextlib import suppress
from functools import partial

import asyncssh

_PIECE = 64 * 1024


class Server(asyncssh.SSHServer):
    def __init__(self, code, password):
        self._code, self._password = code, password

    def connection_requested(self, host, port, *_):
        return host == "127.0.0.1"

    def kbdint_auth_supported(self):
        return self._code is not None

    def get_kbdint_challenge(self, *_):
        return "", "", "", [("One-time code:", False)]

    def validate_kbdint_response(self, _, responses):
        return self._judge(responses[0], self._code)

    def password_auth_supported(self):
        return self._password is not None

    def validate_password(self, _, password):
        return self._judge(password, self._password)

    def _judge(self, given, right):
        print("Accepted answer" if given == right else "Failed answer", flush=True)
        return given == right

    def auth_completed(self):
        print("Accepted login", flush=True)


async def _copy(reader, writer):
    """Like sshd, it passes each piece on as it comes, and one end that hangs up leaves the other channels alone."""
    with suppress(OSError, asyncssh.Error):
        while piece := await reader.read(_PIECE):
            writer.write(piece)
            await writer.drain()
    with suppress(OSError):
        writer.write_eof()


async def _log_in(home, channel):
    pipe = asyncio.subprocess.PIPE
    environment = {"HOME": home, "SSH_ORIGINAL_COMMAND": channel.command}
    shell = await asyncio.create_subprocess_exec("sh", home / "login", env=environment, stdin=pipe, stdout=pipe)
    typing = asyncio.create_task(_copy(channel.stdin, shell.stdin))
    await _copy(shell.stdout, channel.stdout)
    channel.exit(await shell.wait())
    await typing


def serve(home, port, sftp_only=False, code=None, password=None):
    async def listen():
        await asyncssh.listen(
            "127.0.0.1",
            port,
            server_factory=partial(Server, code, password),
            server_host_keys=[str(home / "host_key")],
            authorized_client_keys=str(home / "authorized_keys"),
            process_factory=(lambda channel: channel.exit(1)) if sftp_only else partial(_log_in, home),
            sftp_factory=True,
            encoding=None,
            reuse_address=True,
            backlog=500,
        )
        await asyncio.Event().wait()

    asyncio.run(listen())
