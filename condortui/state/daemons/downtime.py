"""Orderly stops that were problems, and are over. Each keeps the key, and so the id, that it had while it lasted."""

from collections.abc import Iterator, Sequence

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import AnySign, Story
from condortui.diagnose.tell.phrases import clock_time, sentences
from condortui.model.finding import Downtime
from condortui.model.words import length_of_time
from condortui.pool.hosts.host import Host
from condortui.state.daemons.lives import Stop

GRACE = 10
"""Seconds for which a daemon that has stopped is taken to be restarting."""


def downtime_of(host: Host, stop: Stop, scene: Scene) -> Downtime | None:
    """None if the daemon is still down, or was only restarting, or nobody would have missed it."""
    if stop.start_line is None or host not in scene.watched() or stop.daemon not in scene.lives(host.name).should_run:
        return None
    down = scene.time(stop.last_line)
    return Downtime(host.name, down, stop.back) if stop.back - down > GRACE else None


def past_stops(host: Host, daemon: str, scene: Scene) -> Iterator[tuple[Stop, Downtime]]:
    for stop in scene.lives(host.name).stops:
        if stop.daemon == daemon and (downtime := downtime_of(host, stop, scene)):
            yield stop, downtime


def was_down(host: Host, daemon: str, during: Downtime, scene: Scene) -> bool:
    """Whether that daemon had a downtime too, at some moment of this one."""
    others = (other for _, other in past_stops(host, daemon, scene))
    return any(other.began < during.ended and during.began < other.ended for other in others)


def set_the_past_apart(signs: Sequence[AnySign]) -> None:
    """A problem that is open must not name the hosts of one that is over."""
    open_keys = {sign.key for sign in signs if sign.downtime is None}
    for sign in signs:
        if sign.downtime and sign.key in open_keys:
            sign.incident = "past"


def are_past(signs: Sequence[AnySign]) -> bool:
    return all(sign.downtime for sign in signs)


def past_story(what_happened: str, signs: Sequence[AnySign], scene: Scene, effect: str) -> Story:
    *earlier, latest = dict.fromkeys(sign.downtime for sign in signs if sign.downtime)
    span = f"from {clock_time(latest.began)} to {clock_time(latest.ended)}"
    if not scene.pool.hosts[latest.host].clock.may_have_jumped(latest.began, latest.ended):
        span = f"for {length_of_time(latest.seconds)}, {span}"
    if earlier:
        where = scene.name(latest.host, "this host")
        when = f"That happened {len(earlier) + 1:,} times. The last time, on {where}, it was down {span}."
    else:
        when = f"It was down {span}."
    return Story(f"{what_happened}, and runs again", sentences(when, effect), "There is nothing to do.")
