"""These fail if a new paramiko drops a private name that we use, or stops calling one that we override."""

import socket
import threading
from contextlib import closing

import paramiko
import pytest
from paramiko.agent import SSH2_AGENT_IDENTITIES_ANSWER
from paramiko.common import cMSG_SERVICE_REQUEST, cMSG_USERAUTH_REQUEST

from condortui.sources.ssh.transport.paramiko_internals import AgentOnSocket, SingleRequestTransport


class PasswordServer(paramiko.ServerInterface):
    def check_auth_password(self, username, password):
        return paramiko.AUTH_SUCCESSFUL if password == "right" else paramiko.AUTH_FAILED


def test_two_tries_to_log_in_request_the_login_service_once(monkeypatch):
    """This needs `Transport._send_message` and `AuthHandler._parse_service_accept`."""
    ours, theirs = socket.socketpair()
    with closing(paramiko.Transport(theirs)) as server, closing(SingleRequestTransport(ours)) as client:
        server.add_server_key(paramiko.ECDSAKey.generate())
        server.start_server(event=threading.Event(), server=PasswordServer())
        client.start_client(timeout=60)
        kinds_sent = []
        send = client.packetizer.send_message

        def note_and_send(message):
            kinds_sent.append(message.asbytes()[:1])
            send(message)

        monkeypatch.setattr(client.packetizer, "send_message", note_and_send)
        with pytest.raises(paramiko.AuthenticationException):
            client.auth_password("admin", "wrong")
        client.auth_password("admin", "right")
        assert client.is_authenticated()
        assert kinds_sent == [cMSG_SERVICE_REQUEST, cMSG_USERAUTH_REQUEST, cMSG_USERAUTH_REQUEST]


def test_an_agent_on_our_own_socket_lists_its_keys():
    """This needs `AgentSSH._connect`."""
    key = paramiko.ECDSAKey.generate()
    answer = paramiko.Message().add_byte(bytes([SSH2_AGENT_IDENTITIES_ANSWER])).add_int(1)
    answer.add_string(key.asbytes()).add_string("a comment")
    ours, agent = socket.socketpair()
    with ours, agent:
        agent.sendall(paramiko.Message().add_string(answer.asbytes()).asbytes())
        assert [held.blob for held in AgentOnSocket(ours).get_keys()] == [key.asbytes()]
