"""What makes a finding the same one in every report, release and silence."""

import json
from typing import NamedTuple
from zlib import crc32


class Identity(NamedTuple):
    """Its rule declares it. It holds no figure that can change, none of our wording, and no Python name."""

    kind: str  # no-match
    variant: str = ""  # too-big/disk
    subject: tuple[str | None, ...] = ()  # ("ap1", "alice")

    @property
    def digest(self) -> str:
        """Unlike an id, it is the same beneath any cause."""
        return self.id().removeprefix("f")

    def id(self, *within: str | None) -> str:
        """`within` is a root's incident, or the id of a symptom's cause."""
        return f"f{crc32(json.dumps([self.kind, self.variant, self.subject, within]).encode()):08x}"
