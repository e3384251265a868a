"""Every use of paramiko's private names. Each has a test that fails if a new paramiko drops the name."""

import socket

import paramiko
from paramiko.agent import AgentSSH
from paramiko.common import cMSG_SERVICE_REQUEST


class AgentOnSocket(AgentSSH):
    """paramiko's public `Agent` connects only to $SSH_AUTH_SOCK, so it cannot honour IdentityAgent or a timeout."""

    def __init__(self, connection: socket.socket) -> None:
        super().__init__()
        self._connect(connection)  # type: ignore[attr-defined]


class SingleRequestTransport(paramiko.Transport):
    """Requests the server's login service only once.

    paramiko sends that request before every key or password that it tries. OpenSSH allows this, but other servers
    close the connection at the second request.
    """

    _service_was_requested = False

    def _send_message(self, data: paramiko.Message) -> None:
        message = data.asbytes()
        if message.startswith(cMSG_SERVICE_REQUEST):
            if self._service_was_requested:
                # Send nothing, and let paramiko go on as if the server had accepted the request.
                acceptance = paramiko.Message(message.removeprefix(cMSG_SERVICE_REQUEST))
                self.auth_handler._parse_service_accept(acceptance)  # type: ignore[union-attr]
                return
            self._service_was_requested = True
        super()._send_message(data)  # type: ignore[misc]
