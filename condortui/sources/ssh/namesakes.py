"""Which of the collector's hosts are read already, under the short name that the user wrote."""

from collections import Counter
from collections.abc import Collection, Mapping

from condortui.model.logs.address import short_name


def new_hosts(listed: Collection[str], full_names: Mapping[str, str | None]) -> list[str]:
    """`full_names` has every host that is read, with the name that its config gives, if that is known.

    A short name stands for one host only. In doubt both are read: a host that is shown twice misleads less than one
    that is left out.
    """
    namesakes = Counter(map(short_name, listed))

    def is_read(host: str) -> bool:
        short = short_name(host)
        return host in full_names or (short in full_names and (namesakes[short] == 1 or full_names[short] == host))

    return [host for host in listed if not is_read(host)]
