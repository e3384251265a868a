import re
from collections.abc import Iterator

from condortui.diagnose.phrases import hosts_of, names, times
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story
from condortui.model.kinds import Kind, Severity
from condortui.model.words import brief


class ConnectFailed(Rule):
    """A daemon could not reach a peer. An error once it has gone on for a minute, or has cost work."""

    kind = "connect-failed"
    symptom = "failed connect", "failed connects"

    def of_pool(self, scene: Scene) -> Iterator[Sign]:
        for burst in scene.faults.of(Kind.CONNECT_FAILED):
            event, client = burst.first, burst.first.log.host
            if burst.near(Kind.SIGNAL_FAILED):
                continue  # A child that had already exited.
            told = next((other for other in (event, *burst.near(Kind.CONNECT_FAILED)) if other.reason), event)
            server = scene.peer(event, "server") or client
            daemon = event.fields.get("daemon", "")
            first, last = scene.time(burst.first), scene.time(burst.last)
            lasting = (
                last - first >= 60
                and burst.count >= 3
                and not any(first < t < last for t in scene.talks(server, client))
            )
            collectors = [scene.peer(other, "server") for other in burst.near(Kind.COLLECTOR_UNREACHABLE)]
            yield Sign(
                server,
                burst.evidence,
                Severity.ERROR if lasting else Severity.WARNING,
                server,
                [client],
                count=burst.count * (told is event),
                detail=told.reason,
                facts={"address": event.fields.get("server") or f"its {daemon}", "daemon": daemon},
                explains=[] if daemon else [("no route", server), ("no route", server, client)],
                asks=[
                    ("isolated", client),
                    (daemon, server),
                    ("down", server),
                    *(("unreachable", other) for other in (server, *collectors)),
                ],
            )

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        sign = max(reversed(signs), key=lambda sign: bool(sign.detail))
        server, clients = hosts_of(signs, "a peer"), names(peer for other in signs for peer in other.peers)
        why = re.sub(r" ?\(connect errno.*|\.? +Will keep.*|\.$", "", sign.detail)
        meaning = "Nothing listens on that port, or a firewall rejects it." if "refused" in why.lower() else ""
        return Story(
            f"{clients} cannot connect to {server}" + (f": {brief(why, 60)}" if why else ""),
            f"Connecting to {brief(sign.facts['address'])} failed{times(signs)}. "
            + (meaning or "The host is down, the address is wrong, or a firewall drops the traffic."),
            f"Check that {server} is up and runs HTCondor, and that its port is open from {clients}. If "
            "that address is "
            "not one that peers can reach, set NETWORK_INTERFACE or CCB_ADDRESS there and run `condor_restart`.",
        )

    def mended(self, sign: Sign, scene: Scene) -> bool:
        restarted = scene.stayed_up(sign.host, sign.facts["daemon"], sign.last - 1)
        return restarted or scene.talked_since(sign.host, sign.peers[0], sign.last)
