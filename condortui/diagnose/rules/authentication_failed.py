import re
from collections.abc import Iterator

from condortui.diagnose.phrases import names, sentence, times
from condortui.diagnose.reasons import (
    words,
)
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story
from condortui.model.kinds import Kind, Severity
from condortui.model.words import brief
from condortui.pool.faults import Burst

_METHODS = re.compile(r"using (\w+)|^(SSL|KERBEROS|SCITOKENS?|GSI|MUNGE|TOKEN)\b", re.IGNORECASE)
_SPELLINGS = {"TOKEN": "IDTOKENS", "SCITOKEN": "SCITOKENS"}
_RACE = re.compile(r"\b100[256]:")
_HINTS = {
    "IDTOKENS": "IDTOKENS needs the same signing key in SEC_PASSWORD_DIRECTORY, or a token for the same TRUST_DOMAIN: "
    "check with `condor_token_list`.",
    "SSL": "SSL needs AUTH_SSL_SERVER_CERTFILE and AUTH_SSL_SERVER_KEYFILE to exist, be readable and chain to a CA "
    "that the peer trusts.",
    "SCITOKENS": "SCITOKENS needs an unexpired token with the right audience, and its issuer in CERTIFICATE_MAPFILE.",
    "KERBEROS": "KERBEROS needs a valid keytab or ticket (`klist`), and clocks that agree.",
    "GSI": "GSI needs an unexpired proxy or host certificate whose name is in the map file.",
    "PASSWORD": "PASSWORD needs the same pool password on both hosts.",
    "FS": "FS works only within one host.",
}


class AuthenticationFailed(Rule):
    """Peers could not establish identity, by any method. Not a failed connect.

    A handshake that timed out, or a failure between peers that otherwise talk, is a warning.
    """

    kind = "authentication-failed"
    symptom = "failed authentication", "failed authentications"

    def of_pool(self, scene: Scene) -> Iterator[Sign]:
        signs = [sign for burst in scene.faults.of(Kind.AUTHENTICATION_FAILED) if (sign := self._sign(burst, scene))]
        # Each failure is filed under whichever end fails with more peers; of two, the one that is not the collector.
        partners: dict[str | None, set[str | None]] = {}
        for sign in signs:
            for one, other in (ends := _ends(sign), ends[::-1]):
                partners.setdefault(one, set()).add(other)
        for sign in signs:
            known = [end for end in _ends(sign) if end]
            common = max(known, key=lambda end: (len(partners[end] - {None}), end not in scene.collectors, end))
            sign.host, sign.peers = common, [end for end in known if end != common]
            sign.key = common, sign.severity
        yield from signs

    def _sign(self, burst: Burst, scene: Scene) -> Sign | None:
        event, here = burst.first, burst.first.log.host
        beside = burst.near(Kind.AUTHENTICATION_FAILED)
        names_peer = "client" in event.fields or "server" in event.fields
        if not names_peer and any("client" in other.fields or "server" in other.fields for other in beside):
            return None  # It is the reason for that line.
        there = scene.peer(event, "client", "server")
        server, client = (there, here) if "server" in event.fields else (here, there)
        reasons = [event, *beside] if not event.reason or not names_peer else [event]
        if "server" in event.fields:
            reasons += burst.near(Kind.CLAIM_FAILED)
        detail = "|".join(dict.fromkeys(words(other) for other in reasons if "server" not in other.fields))
        first, last = scene.time(burst.first), scene.time(burst.last)
        raced = bool(_RACE.search(detail)) or detail.endswith("1003:Failed to authenticate with any method")
        raced = raced or event.fields.get("command") == "MATCH_INFO"
        talking = server == client or any(
            first + 1 < time <= max(last, first + 30) for time in scene.talks(server, client)
        )
        if there is None:  # One method's complaint; another method may have succeeded.
            talking = scene.talked_to_anyone(here, first)
        severity = Severity.WARNING if raced or talking else Severity.ERROR
        return Sign(
            None,
            [*burst.evidence[:1], *reasons[1:3], *burst.evidence[1:]],
            severity,
            count=burst.count,
            detail=detail,
            facts={"server": server or "", "client": client or "", "race": "yes" * raced},
            explains=[("unauthenticated", server, client), *[("shut out", client)] * (severity is Severity.ERROR)],
            asks=[("isolated", here), ("down", server), ("down", client), *[("refused", server, client)] * raced],
            before=5,
            after=5 if raced else 60,
        )

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        sign = max(signs, key=lambda sign: len(sign.detail))
        clients = names((other.facts["client"] for other in signs), "a client")
        servers = names((other.facts["server"] for other in signs), "a server")
        found = (m for other in signs[:20] for part in other.detail.split("|") for m in _METHODS.findall(part))
        methods = list(dict.fromkeys(_SPELLINGS.get(name, name) for name in ("".join(m).upper() for m in found)))
        if all(other.facts["race"] for other in signs):
            return Story(
                f"A handshake between {clients} and {servers} did not finish",
                f"One side gave up{times(signs)} before any credential was judged, as a busy daemon does: "
                f"{brief(sign.detail)}",
                "Nothing to do if it is rare. If it keeps happening, look for load on both hosts at these times.",
            )
        hints = " ".join(_HINTS[method] for method in methods if method in _HINTS)
        unseen = " " + f"The server's side is in its own log on {servers} (not read)." * (
            sign.facts["server"] not in scene.pool.hosts
        )
        return Story(
            f"{sentence(clients) if not sign.facts['client'] else clients} cannot authenticate with {servers}"
            + (f" ({', '.join(methods)})" if methods else ""),
            f"Authentication failed{times(signs)}: {brief(sign.detail.replace('|', ' | '), 500)}{unseen}".strip(),
            f"{hints} On {clients}, "
            "`_condor_TOOL_DEBUG=D_SECURITY condor_ping -debug -type collector DAEMON` shows each "
            "method's own error. Compare SEC_DEFAULT_AUTHENTICATION_METHODS on both, then run "
            "`condor_reconfig`.".strip(),
        )

    def mended(self, sign: Sign, scene: Scene) -> bool:
        server, client = sign.facts["server"], sign.facts["client"]
        raced = bool(sign.facts["race"]) and (
            scene.ran_well(server, sign.last - 1) or scene.ran_well(client, sign.last - 1)
        )
        return raced or (
            scene.talked_since(server, client, sign.last) if client else scene.talked_to_anyone(server, sign.last)
        )


def _ends(sign: Sign) -> tuple[str | None, str | None]:
    return sign.facts["server"] or None, sign.facts["client"] or None
