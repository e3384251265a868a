"""What two hosts need in order to authenticate, leaving out what their config already has."""

import re
from typing import NamedTuple

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.tell.knobs import where_set
from condortui.model.advice import Advice, Command
from condortui.model.words import listed

SPELLINGS = {"TOKEN": "IDTOKENS", "TOKENS": "IDTOKENS", "IDTOKEN": "IDTOKENS", "SCITOKEN": "SCITOKENS"}
_MANY_CLIENTS = 3
_DEFAULT = "SEC_DEFAULT_AUTHENTICATION_METHODS"
_OF_A_CLIENT = "SEC_CLIENT_AUTHENTICATION_METHODS"
_OF_A_SERVER = re.compile(r"(?:\w+\.)?SEC_(?!CLIENT_)\w+_AUTHENTICATION_METHODS")
_BUILT_IN = ("IDTOKENS", "SSL", "KERBEROS", "SCITOKENS")
_BETWEEN_HOSTS = (*_BUILT_IN, "PASSWORD", "GSI", "MUNGE")  # The one to advise comes first.
_KEEP = "and keep the others. FS works only within one host, and CLAIMTOBE and ANONYMOUS let anyone in. "

_Pair = tuple[str | None, str | None]  # A client and its server.


class Needs(NamedTuple):
    advice: str
    knobs: tuple[str, ...] = ()


class _Allowed(NamedTuple):
    host: str | None
    knob: str
    methods: tuple[str, ...]  # Only those that work between hosts.
    is_set: bool


POLICIES_THAT_AGREE = Needs(
    "Their security policies conflict: one side has REQUIRED where the other has NEVER. Compare the SEC_ knobs "
    "for AUTHENTICATION, ENCRYPTION and INTEGRITY on both, and raise the weaker. "
)
_OF_FS = Needs(
    "FS needs every user to be able to create files in /tmp, or in FS_LOCAL_DIR: its mode should be 1777. ",
    ("FS_LOCAL_DIR",),
)
_OF_METHOD = {
    "SSL": Needs(
        "SSL needs AUTH_SSL_SERVER_CERTFILE and AUTH_SSL_SERVER_KEYFILE to be readable, and signed by a CA that the "
        "peer trusts. ",
        ("AUTH_SSL_SERVER_CERTFILE", "AUTH_SSL_SERVER_KEYFILE"),
    ),
    "SCITOKENS": Needs(
        "SCITOKENS needs a token that has not expired, with the right audience, and its issuer in "
        "CERTIFICATE_MAPFILE. ",
        ("CERTIFICATE_MAPFILE",),
    ),
    "KERBEROS": Needs("KERBEROS needs a valid keytab or ticket, and clocks that agree. "),
    "GSI": Needs("GSI needs a proxy or host certificate that has not expired, with its name in the map file. "),
    "PASSWORD": Needs("PASSWORD needs the same pool password on both hosts. "),
    "MUNGE": Needs("MUNGE needs munged to run on both hosts, with the same key. "),
}


def needs_of(tried: list[str], pairs: list[_Pair], scene: Scene) -> Needs:
    """`tried` has the methods that the logs name. A client does not try one for which it has no credential."""
    if credentials := [_credential(method, pairs, scene) for method in _BETWEEN_HOSTS if method in tried]:
        knobs = tuple(knob for one in credentials for knob in one.knobs)
        return Needs(Advice(*(one.advice for one in credentials)), knobs)
    if "FS" in tried and all(client and client == server for client, server in pairs):
        return _OF_FS
    lists = [(_of_client(client, scene), one) for client, server in pairs for one in _of_server(server, scene)]
    for own, other in lists:
        if set(own.methods).isdisjoint(other.methods):
            return _a_method_in_common(own, other, scene)
    if not any(scene.config(end) for pair in pairs for end in pair):
        return Needs(f"Add a method that both can use, such as IDTOKENS or SSL, to {_DEFAULT}, {_KEEP}")
    own, other = lists[0]
    method = next(one for one in own.methods if one in other.methods)
    asked = [end for end in (own.host, other.host) if scene.config(end)]
    unasked = [end for end in (own.host, other.host) if end not in asked]
    has = f"{method} is already allowed on {scene.names(asked, 'one side')}. " if asked else ""
    check = f"Check that {_DEFAULT} on {scene.names(unasked, 'the other side')} has {method}. " if unasked else ""
    advice, knobs = _credential(method, pairs, scene)
    return Needs(Advice(has, check, advice), knobs)


def _credential(method: str, pairs: list[_Pair], scene: Scene) -> Needs:
    if method in _OF_METHOD:
        return _OF_METHOD[method]
    clients = scene.names((client for client, _ in pairs), "the client")
    servers = scene.names((server for _, server in pairs), "the server")
    if len({server for _, server in pairs}) == 1 and len({client for client, _ in pairs}) >= _MANY_CLIENTS:
        key = Advice(
            f"So many hosts fail that the signing key in SEC_PASSWORD_DIRECTORY on {servers} was probably replaced, "
            "or its TRUST_DOMAIN changed. Put the old one back, or issue new tokens to all. Tokens that were issued "
            "together may also have expired together. "
        )
        return Needs(key, ("TRUST_DOMAIN", "SEC_PASSWORD_DIRECTORY"))
    advice = Advice(
        "IDTOKENS needs a token for this TRUST_DOMAIN that has not expired (as root, ",
        Command("condor_token_list"),
        f" on {clients} shows them). Issue a new one on {servers}. Where hosts share a signing key instead, that in "
        "SEC_PASSWORD_DIRECTORY must be the same on both. ",
    )
    return Needs(advice, ("TRUST_DOMAIN", "SEC_PASSWORD_DIRECTORY"))


def _a_method_in_common(client: _Allowed, server: _Allowed, scene: Scene) -> Needs:
    """The list to change is one that a file sets, and of two the shorter."""
    short, other = sorted((client, server), key=lambda one: (not one.is_set, len(one.methods)))
    lacking = [short] if other.methods else list(dict.fromkeys((short, other)))
    places = listed(f"{one.knob} on {scene.name(one.host, 'that host')}" for one in lacking)
    add = f"They have no method in common. Add {(*other.methods, 'IDTOKENS')[0]} to {places}, {_KEEP}"
    return Needs(Advice(add, where_set(short.knob, short.host, scene), " "), tuple(one.knob for one in lacking))


def _of_client(host: str | None, scene: Scene) -> _Allowed:
    own = _allowed(host, _OF_A_CLIENT, scene)
    return own if own.is_set else _allowed(host, _DEFAULT, scene)


def _of_server(host: str | None, scene: Scene) -> list[_Allowed]:
    """A list for one access level, or for one daemon, takes the place of the default."""
    config = scene.config(host)
    knobs = filter(_OF_A_SERVER.fullmatch, config.by_reader() if config else ())
    return [_allowed(host, knob, scene) for knob in dict.fromkeys((_DEFAULT, *knobs))]


def _allowed(host: str | None, knob: str, scene: Scene) -> _Allowed:
    config = scene.config(host)
    setting = config.by_reader().get(knob) if config else None
    if setting is None or not setting.value:
        return _Allowed(host, knob, _BUILT_IN, is_set=False)
    named = {SPELLINGS.get(name, name) for name in re.findall(r"\w+", setting.value.upper())}
    return _Allowed(host, knob, tuple(method for method in _BETWEEN_HOSTS if method in named), is_set=True)
