import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Standing, Story
from condortui.diagnose.link.topics import DaemonDown, HostDown, Isolated, NoRoute, Unreachable
from condortui.diagnose.tell.knobs import where_set
from condortui.diagnose.tell.phrases import opening, sentences
from condortui.diagnose.tell.remedies import restart
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.logs.address import parse_address
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.words import brief, listed
from condortui.pool.faults import Burst

_LASTING_SECONDS = 60
_LASTING_TRIES = 3
_NO_ADDRESS = "Cannot assign requested address"
_OF_OUTGOING_ADDRESSES = ("OUT_LOWPORT", "OUT_HIGHPORT", "LOWPORT", "HIGHPORT", "NETWORK_INTERFACE")
_OF_THE_CLIENT = {
    _NO_ADDRESS: "check that OUT_LOWPORT to OUT_HIGHPORT, or LOWPORT to HIGHPORT, "
    "has ports to spare, and that NETWORK_INTERFACE is one of its addresses",
    "Network is unreachable": "check its interfaces and its routes to that address",
    "Invalid argument": "check its routes to that address, one of which may be a blackhole",
    "Permission denied": "check its own firewall, its routes and SELinux",
    "Operation not permitted": "check its own firewall",
}
_AFTER_THE_ERROR = re.compile(r" ?\((?:connect errno|\d+\)).*|\.? +Will keep.*|\.$")


@dataclass(kw_only=True, slots=True, eq=False)
class FailedConnect(Sign[str]):
    """The key is empty, unless the host was reached and its shared port could not pass the connection to a daemon."""

    client: str
    address: str
    collectors: list[str | None]  # Those that the client failed to update in the same moment.
    caller: str | None = None  # Whose connection the shared port could not pass on.
    server: str | None = None
    own_address: str = ""  # The server's, if the one that it advertises is another.


class ConnectFailed(Rule[FailedConnect]):
    """A daemon could not reach a peer. An error once it has gone on for a minute, or has cost work."""

    kind = "connect-failed"
    symptom = "failed connection", "failed connections"

    def of_pool(self, scene: Scene) -> list[FailedConnect]:
        # A failed signal beside it shows that the peer was a child that had already exited.
        bursts = [burst for burst in scene.faults.of(Kind.CONNECT_FAILED) if not burst.near(Kind.SIGNAL_FAILED)]
        signs = [_failed_connect(burst, scene) for burst in bursts]
        callers: defaultdict[str | None, set[str]] = defaultdict(set)
        for sign in filter(_error_of_the_client, signs):
            callers[sign.server].add(sign.client)
        for sign in signs:
            if _is_meant_for_another_host(sign, scene):
                sign.standing = Standing.ONLY_AS_SYMPTOM
            is_between_hosts = not sign.key and sign.server != sign.client
            sign.own_address = _own_address(sign, scene) if is_between_hosts else ""
            # If several hosts have no way to one address, the address is at fault.
            is_alone = len(callers[sign.server]) == 1
            if is_between_hosts and is_alone and not sign.own_address and (error := _error_of_the_client(sign)):
                sign.host, sign.peers, sign.incident = sign.client, [sign.server or ""], (sign.client, error)
        return signs

    def explains(self, sign: FailedConnect, scene: Scene) -> Iterator[NoRoute]:
        if not sign.key:
            yield NoRoute(sign.server)
            yield NoRoute(sign.server, sign.client)

    def asks(self, sign: FailedConnect, scene: Scene) -> Iterator[Isolated | DaemonDown | HostDown | Unreachable]:
        yield Isolated(sign.client)
        if sign.key:
            yield DaemonDown(sign.server, sign.key)
        yield HostDown(sign.server)
        yield from map(Unreachable, (sign.server, *sign.collectors))

    def is_unexplained(self, signs: list[FailedConnect]) -> bool:
        return not signs[-1].own_address

    def can_be_a_race(self, sign: FailedConnect) -> bool:
        return True

    def story(self, signs: list[FailedConnect], scene: Scene) -> Story:
        who, daemon = Who(signs, scene), signs[0].key
        if daemon:
            host = who.hosts(scene.role(daemon))
            return Story(
                f"The {daemon} on {host} did not take connections",
                sentences(f"The shared port could not pass a connection to it{who.times}.", who.quote("The reason")),
                f"It is stopped, restarting or very busy. Read {who.log('master')} at that time.",
            )
        server, clients = who.hosts("a peer"), who.peers("this host")
        errors = list(dict.fromkeys(brief(sign.detail, 60) for sign in signs if sign.detail))
        addresses = listed(sorted({brief(sign.address) for sign in signs}))
        if own := signs[-1].own_address:
            return Story(
                f"{opening(server)} advertises {_dialled(signs[-1])}, and cannot be reached there",
                f"Its own address is {own}. Connecting from {clients} to {addresses} failed{who.times}.",
                Advice(
                    f"On {server}, correct TCP_FORWARDING_HOST, or make that address forward HTCondor's port to it. "
                    "After a change, ",
                    restart("master"),
                    ".",
                ),
                knobs=("TCP_FORWARDING_HOST", "NETWORK_INTERFACE"),
            )
        if signs[0].host != signs[0].server:
            client, error = who.hosts("this host"), _error_of_the_client(signs[0])
            return Story(
                f"{opening(client)} cannot connect to {who.peers('a peer')}",
                f"Connecting to {addresses} failed{who.times}. That error comes from {client} itself.",
                f"On {client}, {_OF_THE_CLIENT[error]}.",
                why=errors[0],
                knobs=_OF_OUTGOING_ADDRESSES if error == _NO_ADDRESS else (),
            )
        if all(sign.host == sign.client for sign in signs):
            return Story(
                f"A daemon on {who.hosts('this host')} cannot connect to another on the same host",
                sentences(f"Connecting to {addresses} failed{who.times}.", who.quote("The error")),
                f"Read {who.log('master')} at that time, to see which daemon was down.",
            )
        if errors and all("refused" in error.lower() for error in errors):
            meaning = "Nothing listens on that port, or a firewall rejects it."
            advice = f"Check that HTCondor runs on {server}, and that its port is open from {clients}."
        else:
            meaning = who.quote("The error")
            advice = f"Check that {server} is up, that {clients} can reach that address, and that no firewall drops it."
            config = scene.config(signs[-1].host)
            if config and config.source_of("PRIVATE_NETWORK_NAME") and not config.value("CCB_ADDRESS"):
                advice = Advice(
                    f"{opening(server)} is on a private network, and has no CCB_ADDRESS. Set it there, usually to "
                    "$(COLLECTOR_HOST), and ",
                    restart("master"),
                    f". Or open its port to {clients}. ",
                    where_set("PRIVATE_NETWORK_NAME", signs[-1].host, scene),
                )
        return Story(
            f"{opening(clients)} cannot connect to {server}",
            sentences(f"Connecting to {addresses} failed{who.times}.", meaning),
            advice,
            why=errors[0] if len(errors) == 1 else None,
            is_a_mystery=not errors,
        )

    def mended(self, sign: FailedConnect, scene: Scene) -> bool:
        restarted = scene.stayed_up(sign.server, sign.key, sign.last - 1)
        if restarted or scene.talked_since(sign.server, sign.client, sign.last):
            return True
        # It took that host for its collector. Once that is corrected, the two need never talk.
        was_misled = sign.server not in scene.collectors and (sign.server in sign.collectors or sign.key == "collector")
        misled = sign.caller or sign.client
        return was_misled and any(scene.talked_since(one, misled, sign.last) for one in scene.collectors)


def _is_meant_for_another_host(sign: FailedConnect, scene: Scene) -> bool:
    """A host that gives a loopback address as its own makes its callers ring themselves."""
    config = scene.config(sign.server)
    return (
        config is not None
        and sign.key in ("startd", "schedd")
        and sign.key not in scene.lives(sign.server or "").should_run
    )


def _dialled(sign: FailedConnect) -> str:
    address = parse_address(sign.address)
    return address.ip if address else ""


def _own_address(sign: FailedConnect, scene: Scene) -> str:
    """Empty unless the server's ads give an address that is not this one. A broker's stands in on purpose."""
    config, master = scene.config(sign.server), scene.census.masters.get(sign.server or "")
    dialled = _dialled(sign)
    if config is None or not dialled or config.value("CCB_ADDRESS"):
        return ""
    own = config.value("IPV6_ADDRESS" if ":" in dialled else "IPV4_ADDRESS")
    is_advertised = bool(config.value("TCP_FORWARDING_HOST")) or dialled in ((master and master.address) or "")
    return own if own != dialled and is_advertised else ""


def _error_of_the_client(sign: FailedConnect) -> str:
    """Empty unless the connection never left the client."""
    return next((error for error in _OF_THE_CLIENT if error in sign.detail), "")


def _failed_connect(burst: Burst, scene: Scene) -> FailedConnect:
    event, client = burst.first, burst.first.log.host
    # One failure takes several lines. The one that gives the error is the one that is counted.
    teller = next((line for line in (event, *burst.near(Kind.CONNECT_FAILED)) if line.reason), event)
    error = _AFTER_THE_ERROR.sub("", teller.reason)
    server = scene.peer(event, "server") or client
    first, last = scene.time(burst.first), scene.time(burst.last)
    got_through = any(first < time < last for time in scene.talks(server, client))
    is_lasting = last - first >= _LASTING_SECONDS and burst.count >= _LASTING_TRIES and not got_through
    return FailedConnect(
        key=event.fields.get("daemon", ""),
        incident=server,
        evidence=burst.evidence,
        severity=Severity.ERROR if is_lasting else Severity.WARNING,
        host=server,
        peers=[client],
        count=burst.count if teller is event else 0,
        detail=error,
        first=first,
        last=last,
        client=client,
        server=server,
        address=event.fields.get("server", ""),
        collectors=[scene.peer(line, "server") for line in burst.near(Kind.COLLECTOR_UNREACHABLE)],
        caller=scene.peer(burst.last, "client"),
    )
