"""Tells from the name of a variable, option, attribute or knob whether its value is a secret."""

import re
from enum import Enum, auto
from functools import lru_cache

LONGEST_NAME = 100

# These count even when they are run together with the word before, as in PGPASSWORD.
_PASSWORD_ENDINGS = ("password", "passwords", "passwd", "passphrase", "pass", "secret", "secrets")
_KEY_ENDINGS = (
    "token", "credential", "credentials", "creds", "signature", "authz", "cookie", "apikey", "accesskey", "secretkey",
    "privatekey", "sessionkey", "transkey", "transferkey",
)  # fmt: skip
# These count only as a word of their own, which `sortkey` and `oauth` are not.
_KEY_WORDS = ("key", "auth", "authorization")
# These count only after another word. PWD alone is the current folder.
_SHORT_PASSWORD_WORDS = ("pwd", "pw")
_URL_SIGNATURE = "sig"  # It counts only alone. KillSig is a signal.
ENDINGS = (*_PASSWORD_ENDINGS, *_KEY_ENDINGS, *_KEY_WORDS, *_SHORT_PASSWORD_WORDS, _URL_SIGNATURE)

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SECRET_INSIDE = re.compile(r"(?:password|passwd|passphrase|secret|token|api_?key|access_key)_")
_NOT_A_SECRET = re.compile(
    r"""
    ^(?:no|use|ask|has|is|with|without|want|enable|disable|require)_  # A switch, which a value may not even follow.
    | (?:^|_)sec_\w*(?:_key|_authorization|(?:token|password)_\w+)$  # HTCondor's SEC_ knobs name keys and hold none.
    | (?:bypass|compass|public_key|sort_key)$
    | _(?:  # These say where a secret is kept or how it is used.
        files?|filename|dirs?|directory|path|url|uri|endpoint|server|host|name|user|id|type|methods?|lifetime|timeout
        |expiration|length|size|limit|count|audience|issuer|scopes?|command|cmd|stdin|use|version|suffix|prefix|log
        |domain|refresh|interval
      )$
    """,
    re.VERBOSE,
)
_SWITCH_OR_NUMBER = re.compile(r"true|false|undefined|none|null|\(null\)?|-?\d{1,3}", re.IGNORECASE)
# A key in base 64 may start with a slash too, but hardly with a folder's name in small letters.
_PATH = re.compile(r"(?:/[a-z]{3,}|~|\.\.?|\$\(\w+\))/[\w./-]*")


class Secret(Enum):
    PASSWORD = auto()
    KEY = auto()  # Or a token or another credential. The value is often only the path of its file.


@lru_cache(maxsize=4096)
def secret_named(name: str) -> Secret | None:
    words = [word.lower() for word in _WORD.findall(name[-LONGEST_NAME:])]
    joined = "_".join(words)
    if not words or _NOT_A_SECRET.search(joined):
        return None
    if joined.endswith(_PASSWORD_ENDINGS) or (len(words) > 1 and words[-1] in _SHORT_PASSWORD_WORDS):
        return Secret.PASSWORD
    if joined.endswith(_KEY_ENDINGS) or words[-1] in _KEY_WORDS or joined == _URL_SIGNATURE:
        return Secret.KEY
    return Secret.KEY if _SECRET_INSIDE.search(joined) else None


def is_secret(name: str, value: str) -> bool:
    secret = secret_named(name)
    if secret is None or not value or _SWITCH_OR_NUMBER.fullmatch(value):
        return False
    return secret is Secret.PASSWORD or not _PATH.fullmatch(value)
