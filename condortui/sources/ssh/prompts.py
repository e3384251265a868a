"""Questions for the user, asked one at a time."""

import queue
import threading

from condortui.model.intake import Prompt
from condortui.model.words import one_line
from condortui.sources.hub import Closed, Hub


class Prompter:
    """Hold `turn` from asking until the answer is proven, so that a typo is tried on one host and not on 500."""

    def __init__(self, hub: Hub | None) -> None:
        self._hub = hub
        self.turn = threading.RLock()
        self.proven: dict[str, str] = {}  # In memory only.
        self.declined: set[str] = set()

    @property
    def available(self) -> bool:
        return self._hub is not None

    def ask(self, topic: str, text: str, secret: bool) -> str | None:
        if self._hub is None or topic in self.declined:
            return None
        answers: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._hub.put(Prompt(one_line(text), secret, answers.put))
        while not self._hub.closing.is_set():
            try:
                answer = answers.get(timeout=0.5)
            except queue.Empty:
                continue
            if answer is None:
                self.declined.add(topic)
            return answer
        raise Closed
