from collections.abc import Iterator

from condortui.diagnose.phrases import hosts_of, names, times
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story
from condortui.model.kinds import Kind, Severity
from condortui.model.words import brief, counted


class CollectorUnreachable(Rule):
    """Daemons cannot update or query the collector, or its connection broker. One finding, however many complain.

    A warning if it passes soon after an orderly restart, or if updates get through in between.
    """

    kind = "collector-unreachable"
    symptom = "failed update", "failed updates"

    def of_pool(self, scene: Scene) -> Iterator[Sign]:
        for burst in scene.faults.of(Kind.COLLECTOR_UNREACHABLE):
            event, client = burst.first, burst.first.log.host
            server = scene.peer(event, "server") or next(iter(scene.collectors), None)
            first, last = scene.time(burst.first), scene.time(burst.last)
            passing = scene.restarted_near(server, "collector", first, last)
            what = event.log.daemon if event.log.daemon in ("master", "schedd", "startd") else ""
            passing = passing or (
                last - first < 60 and any(last < t < last + 60 for t in scene.talks(server, client, what))
            )
            asks = [("refused", server, client), ("unauthenticated", server, client), ("isolated", client)]
            yield Sign(
                None,
                [*burst.near(Kind.CONNECT_FAILED)[:1], *burst.evidence],
                Severity.WARNING if passing else Severity.ERROR,
                server,
                [client],
                count=burst.count,
                detail=next((other.reason for other in burst.near(Kind.CONNECT_FAILED)), ""),
                facts={"what": what},
                explains=[("unreachable", server), ("shut out", client)],
                asks=[*asks, ("collector", server), ("collector", None), ("shut out", client)],
            )

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        where = hosts_of(signs, "the central manager")
        clients = {peer for sign in signs for peer in sign.peers}
        host = scene.pool.hosts.get(signs[-1].host or "")
        down = host.ended("collector", signs[-1].last + 1) if host else None
        failed = f"Updates and queries from {names(clients)} failed{times(signs)}"
        if down and down.kind in (Kind.DAEMON_REAPED, Kind.DAEMON_EXITED):
            signs[0].evidence = [down, *(event for event in signs[0].evidence if event is not down)]
            return Story(
                f"The collector on {where} was stopped: {counted(len(clients), 'host')} cannot reach it",
                f"{failed}. It was shut down in an orderly way, as by condor_off. No new job matches until it is back. "
                "Any SECMAN:2007 lines only say that the connection closed.",
                f"On {where}, run `condor_on -daemon collector`, then check with `condor_status`.",
            )
        detail = next((f": {brief(sign.detail)}" for sign in signs if sign.detail), "")
        ccb = any("ccb" in event.fields for sign in signs[:20] for event in sign.evidence)
        return Story(
            f"{names(clients)} cannot reach the collector{' (CCB)' * ccb} on {where}",
            f"{failed}{detail.rstrip('.')}. Hosts that cannot update drop out of the pool.",
            f"Check that the collector runs, in {scene.look_in(signs[-1].host, 'master')} and CollectorLog there. On "
            f"{names(clients)}, check `condor_config_val {'CCB_ADDRESS' if ccb else 'COLLECTOR_HOST'}`, and that no "
            "firewall blocks its port.",
        )

    def mended(self, sign: Sign, scene: Scene) -> bool:
        return scene.talked_since(sign.host, sign.peers[0], sign.last, sign.facts["what"])
