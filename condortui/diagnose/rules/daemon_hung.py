from collections.abc import Iterator

from condortui.diagnose.phrases import times
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story
from condortui.model.event import Event
from condortui.model.kinds import Kind


class DaemonHung(Rule):
    """A daemon was killed for not responding."""

    kind = "daemon-hung"
    symptom = "hang", "hangs"

    def of_pool(self, scene: Scene) -> Iterator[Sign]:
        bursts = list(scene.faults.of(Kind.DAEMON_HUNG))
        named = {(burst.first.log, burst.first.pid) for burst in bursts if "daemon" in burst.first.fields}
        for burst in bursts:
            event, host = burst.first, burst.first.log.host
            daemon = _child(event, scene)
            repeats = "daemon" not in event.fields and (event.log, event.pid) in named
            explains = [("crash", host, daemon), ("killed", host, daemon), (daemon, host)]
            explains += [("down", host)] * (daemon in ("startd", "schedd", "shared_port"))
            yield Sign(
                (host, daemon),
                burst.evidence,
                host=host,
                count=0 if repeats else burst.count,
                detail=daemon,
                explains=explains,
                before=3600 if daemon in ("startd", "schedd", "collector") else 30,
            )

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        host, daemon = signs[-1].host, signs[-1].detail
        return Story(
            f"The {daemon} on {host} hung, and was killed",
            f"It sent its parent no keepalive within NOT_RESPONDING_TIMEOUT{times(signs)}. "
            "A daemon blocks on a slow file system, on DNS, or under heavy load.",
            f"Read the last lines before the silence in {scene.look_in(host, daemon)}. Check for a hung mount or a "
            "slow disk under LOG, SPOOL and EXECUTE. Raise NOT_RESPONDING_TIMEOUT only if it was merely busy.",
        )

    def mended(self, sign: Sign, scene: Scene) -> bool:
        return scene.stayed_up(sign.host, sign.detail, sign.last) or scene.ran_well(sign.host, sign.last)


def _child(event: Event, scene: Scene) -> str:
    if daemon := event.fields.get("daemon"):
        return daemon.lower()
    lives = scene.pool.hosts[event.log.host].lives
    own = (
        name for name, marks in sorted(lives.items()) if any(m.pid == event.pid and m.log is event.log for m in marks)
    )
    return {"startd": "starter", "schedd": "shadow"}.get(event.log.daemon) or next(own, "daemon")
