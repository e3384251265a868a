"""Lets a rule from outside go on using topics that are tuples, such as ("down", "ep2").

A tuple says less than a typed topic, so two of our own signs never meet through one.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from condortui.diagnose import topics
from condortui.diagnose.sign import AnySign, Topic


@dataclass(frozen=True, slots=True)
class _FromOutside:
    spelling: tuple[Hashable, ...]


def translate(sign: AnySign) -> None:
    """Adds the other spelling of each of the sign's topics."""
    explains: list[Topic] = []
    for topic in sign.explains:
        explains += [topic, _FromOutside(topic)] if isinstance(topic, tuple) else [topic, *_spellings(topic)]
    asks: list[Topic] = []
    for topic in sign.asks:
        asks += [topic, *map(_FromOutside, _spellings(topic))]
    sign.explains, sign.asks = explains, asks


def _spellings(topic: Topic) -> Iterator[tuple[Hashable, ...]]:
    match topic:
        case topics.HostDown(host):
            yield "down", host
        case topics.DaemonDown(host, daemon):
            yield daemon, host
        case topics.Killed(host, daemon):
            yield "killed", host, daemon
            yield "crash", host, daemon
        case topics.Starved(host, daemon) | topics.CannotLog(host, daemon):
            yield "crash", host, daemon
        case topics.Refused(server, client):
            yield "refused", server, client
        case topics.Refuses(server, daemon):
            yield "refuses", server, daemon
        case topics.Unauthenticated(server, client):
            yield "unauthenticated", server, client
        case topics.ShutOut(client):
            yield "shut out", client
        case topics.Isolated(host):
            yield "isolated", host
        case topics.Unreachable(host):
            yield "unreachable", host
        case topics.NoRoute(server, None):
            yield "no route", server
        case topics.NoRoute(server, client):
            yield "no route", server, client
        case topics.StarterDied(host):
            yield "starter died", host
        case topics.ClaimsFail(host):
            yield "claim", host
        case topics.JobWaits(job):
            yield "waiting", job
        case topics.JobStopped(job):
            yield "queued", job
