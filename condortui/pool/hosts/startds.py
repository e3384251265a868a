"""The startds of one host. Most have one, but a site may run a second, and a glidein brings its own.

The host's own startd writes StartLog, and is called "" here. Any other is called by its STARTD_NAME, which its slots
carry too: `slot1@second`.
"""

from collections import deque
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from condortui.model.condor.ads import SlotAd
from condortui.model.condor.host_config import HostConfig
from condortui.model.condor.slot_name import OWN_STARTD, slot_of, startd_called, startd_of, without_startd
from condortui.model.logs.event import Event

_MARKS_KEPT = 200


@dataclass(slots=True)
class Startd:
    """What a startd's own log says of it as a whole."""

    marks: deque[Event] = field(default_factory=lambda: deque(maxlen=_MARKS_KEPT))  # Starts, shutdowns and exits.
    resource_counts: deque[Event] = field(default_factory=lambda: deque(maxlen=_MARKS_KEPT))  # At each start.
    drain_request: Event | None = None


def writers_of_logs(ads: Collection[SlotAd], logged: Collection[str], config: HostConfig | None) -> dict[str, str]:
    """By its name in the ads, each startd that we call something else, because a log does not state its writer's name.

    The config says what the host's own is called. Beyond that, one startd with no log wrote the one log with no ads.
    """
    advertised = {startd_of(ad.name) for ad in ads}
    if advertised <= {OWN_STARTD}:
        return {}
    writers, unclaimed = {}, set(logged) - advertised
    if config and not config.fault and (own := startd_called(config.value("STARTD_NAME", "startd"))) in advertised:
        writers[own] = OWN_STARTD
    lasting = {startd_of(ad.name) for ad in ads if not ad.is_transient}
    if config and not config.fault:
        unclaimed.discard(OWN_STARTD)
    elif not lasting:
        lasting = advertised  # The logs are a glidein's.
    unread = lasting - set(logged) - set(writers)
    if len(unread) == len(unclaimed) == 1:
        writers[unread.pop()] = unclaimed.pop()
    return writers


def renamed(slot: str, writers: Mapping[str, str]) -> str:
    if not writers or (startd := startd_of(slot)) not in writers:
        return slot
    return slot_of(writers[startd], without_startd(slot))
