"""Masks the knobs that are named like a secret, in the output of `condor_config_val -verbose`."""

import re

from condortui.sources.secrets.named_secrets import MASK
from condortui.sources.secrets.secret_names import is_secret

_KNOB = re.compile(
    r"^(?P<knob>[\w.+]+) = (?P<value>.+)(?P<source>\n # at: .*|)(?P<raw>\n # raw: .*|)",
    re.MULTILINE,
)
_MOST_SECRETS = 100  # With more, looking for each one in each value would be slow.


def without_secret_knobs(config: str) -> str:
    values = (found["value"].strip() for found in _KNOB.finditer(config) if _is_secret(found))
    secrets = dict.fromkeys(sorted(values, key=len, reverse=True))  # One secret may be a part of another.
    sources = {name.upper() for found in _KNOB.finditer(config) if _is_secret(found) for name in _macros(found)}

    def masked(knob: re.Match[str]) -> str:
        value = knob["value"]
        if _is_secret(knob) or (knob["knob"].upper() in sources and value.strip() in secrets):
            return f"{knob['knob']} = {MASK}{knob['source']}"
        if "$(" in knob["raw"]:
            value = _without_expanded(secrets, value, knob["raw"])
        return f"{knob['knob']} = {value}{knob['source']}{knob['raw']}"

    return _KNOB.sub(masked, config)


def _is_secret(knob: re.Match[str]) -> bool:
    return is_secret(knob["knob"], knob["value"].strip())


def _macros(knob: re.Match[str]) -> list[str]:
    """With `DB_PASSWORD = $(WORD)`, the knob WORD holds the secret too."""
    return re.findall(r"\$\(([\w.]+)", knob["raw"])


def _without_expanded(secrets: dict[str, None], value: str, raw: str) -> str:
    """A secret also stands in the value of any knob that uses it as a macro."""
    if len(secrets) > _MOST_SECRETS:
        return MASK
    for secret in secrets:
        if secret not in raw:
            value = value.replace(secret, MASK)
    return value
