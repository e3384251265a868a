"""Questions for the user, asked one at a time."""

import queue
import threading

from condortui.model.intake import Prompt
from condortui.model.words import one_line
from condortui.sources.hub import Closed, Hub
from condortui.sources.unexpected import never_show

TRIES = 3  # How often the user may answer one question wrongly.
_CHECK_FOR_CLOSING_EVERY = 0.5  # Seconds.


class Prompter:
    """A login holds `turn` from its question until the host has judged the answer, so a typo reaches only one host.

    A topic names a question that several hosts may ask, such as the passphrase of one key.
    """

    def __init__(self, hub: Hub | None) -> None:
        self._hub = hub
        self.turn = threading.RLock()
        self.proven: dict[str, str] = {}  # Answers that worked, by topic. They are never written to disk.
        self.declined: set[str] = set()  # Topics that are not to be asked again.

    @property
    def available(self) -> bool:
        return self._hub is not None

    def ask(self, topic: str, text: str, secret: bool) -> str | None:
        """Waits for the answer. None if the user declines, or cannot be asked."""
        if self._hub is None or topic in self.declined:
            return None
        answers: queue.SimpleQueue[str | None] = queue.SimpleQueue()

        def take(answer: str | None) -> None:
            if secret and answer:
                never_show(answer)
            answers.put(answer)

        self._hub.put(Prompt(one_line(text), secret, take))
        while not self._hub.closing.is_set():
            try:
                answer = answers.get(timeout=_CHECK_FOR_CLOSING_EVERY)
            except queue.Empty:
                continue
            if answer is None:
                self.declined.add(topic)
            return answer
        raise Closed
