"""Logs in as ssh would: first with keys, then by asking the user for a code or a password."""

from collections.abc import Callable
from contextlib import ExitStack
from enum import StrEnum
from functools import partial
from pathlib import Path

import paramiko

from condortui.sources.ssh.transport.config import SshConfig
from condortui.sources.ssh.transport.connection import ConnectionStep, SshError
from condortui.sources.ssh.transport.identities import Identities
from condortui.sources.ssh.transport.prompts import TRIES, Prompter

_SECONDS_TO_ANSWER = 300


class _Method(StrEnum):
    PUBLIC_KEY = "publickey"
    KEYBOARD_INTERACTIVE = "keyboard-interactive"
    PASSWORD = "password"


# The methods that ask the user, each with the option of the SSH config that allows it.
_ASKING_METHODS = {
    _Method.KEYBOARD_INTERACTIVE: "kbdinteractiveauthentication",
    _Method.PASSWORD: "passwordauthentication",
}


class Logins:
    def __init__(self, prompter: Prompter, timeout: float) -> None:
        self._prompter = prompter
        self._identities = Identities(prompter, timeout)

    def log_in(self, transport: paramiko.Transport, config: SshConfig) -> None:
        try:
            transport.auth_none(config.user)  # The refusal lists the methods that the host accepts.
            return
        except paramiko.BadAuthenticationType as refusal:
            offered = list(refusal.allowed_types)
        may_ask = self._prompter.available and not config.is_on("batchmode")
        methods = offered  # A host that wants two methods, such as a key and then a code, changes this list.
        locked_keys: list[Path] = []

        with ExitStack() as stack:
            keys = self._identities.keys(config, stack, locked_keys, may_ask)
            may_use_keys = config.is_on("pubkeyauthentication")
            while may_use_keys and _Method.PUBLIC_KEY in methods and not transport.is_authenticated():
                key = next(keys, None)
                if key is None or not transport.is_active():
                    break
                methods = _attempt(partial(transport.auth_publickey, config.user, key)) or methods

        for method, option in _ASKING_METHODS.items():
            if may_ask and method in methods and config.is_on(option) and not transport.is_authenticated():
                methods = _Dialogue(transport, config, self._prompter, method).run() or methods

        if not transport.is_authenticated():
            needs_the_user = bool(locked_keys) or _Method.PUBLIC_KEY not in methods
            raise _refused(config, offered, could_not_ask=needs_the_user and not may_ask)


class _Dialogue:
    """Answers one host's questions. It first tries the answers that another host accepted, and then asks the user."""

    def __init__(self, transport: paramiko.Transport, config: SshConfig, prompter: Prompter, method: _Method) -> None:
        self._transport = transport
        self._config = config
        self._prompter = prompter
        self._method = method
        self._answers_sent: dict[str, str] = {}  # By topic.
        self._is_first_try = True

    def run(self) -> list[str] | None:
        """Returns the methods that the host still wants, or None if it refused."""
        prompter = self._prompter
        with prompter.turn:
            self._transport.auth_timeout = _SECONDS_TO_ANSWER
            for _ in range(TRIES):
                if not self._transport.is_active():
                    break
                still_wanted = _attempt(self._send_answers)
                if still_wanted is not None:
                    prompter.proven |= self._answers_sent
                    return still_wanted
                if not self._answers_sent:
                    return None
                self._is_first_try = False
            # Do not ask the same for the other hosts, unless some host has accepted an answer to it.
            prompter.declined |= self._answers_sent.keys() - prompter.proven.keys()
        return None

    def _send_answers(self) -> list[str]:
        user = self._config.user
        if self._method is _Method.PASSWORD:
            return self._transport.auth_password(user, self._answer("Password:", secret=True), fallback=False)
        return self._transport.auth_interactive(user, self._answer_all)

    def _answer_all(self, _title: str, _instructions: str, questions: list[tuple[str, bool]]) -> list[str]:
        return [self._answer(question.strip(), secret=not may_echo) for question, may_echo in questions]

    def _answer(self, question: str, secret: bool) -> str:
        config = self._config
        topic = f"{config.user} {question.replace(config.hostname, '')}"  # It is the same for every host.
        answer = self._prompter.proven.get(topic) if self._is_first_try else None
        if answer is None:
            answer = self._prompter.ask(topic, f"{config.user}@{config.alias}: {question}", secret)
        if answer is None:
            self._transport.close()  # The user declined. Closing keeps the empty answer from reaching the host.
            return ""
        self._answers_sent[topic] = answer
        return answer


def _attempt(step: Callable[[], list[str]]) -> list[str] | None:
    """Returns the methods that the host still wants, or None if it refused."""
    try:
        return step()
    except paramiko.AuthenticationException as error:
        if "timeout" in str(error):  # paramiko has no exception of its own for this.
            raise TimeoutError from None
        return None
    except paramiko.SSHException:  # The host closed the connection after too many tries, or the user declined.
        return None


def _refused(config: SshConfig, offered: list[str], could_not_ask: bool) -> SshError:
    advice = "If your `ssh` logs in with Kerberos or a ControlMaster, use --transport ssh."
    if could_not_ask:
        advice = f"The login needs a passphrase or a code: add your key with ssh-add, or run in a terminal. {advice}"
    reason = f"login refused for {config.user} (the host accepts {', '.join(offered)})"
    return SshError(ConnectionStep.LOGIN, reason, advice, retry=False)
