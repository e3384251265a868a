"""Which file is a pool's journal."""

from hashlib import sha256
from pathlib import Path
from urllib.parse import quote, unquote

from platformdirs import user_state_path

_LONGEST_NAME = 150
_ENDING = ".sqlite"


def path_of(pool: str) -> Path:
    """`pool` is its name in the config file, the path of its SSH config file, or the first host that was named."""
    name = quote(pool, safe="", errors="backslashreplace")
    if len(name) > _LONGEST_NAME:
        name = f"{name[-_LONGEST_NAME:]}-{sha256(name.encode()).hexdigest()[:8]}"
    return _folder() / f"{name}{_ENDING}"


def pools_with_journals() -> list[str]:
    return sorted(unquote(path.stem) for path in _folder().glob(f"*{_ENDING}"))


def _folder() -> Path:
    return user_state_path("condortui") / "journals"
