"""What the user is looking at, shared by every screen."""

from collections.abc import Callable
from dataclasses import dataclass, field

from condortui.engine import Engine
from condortui.model.address import short_name
from condortui.model.intake import Link
from condortui.ui.drawing import Columns
from condortui.views.board import Board, SlotRow
from condortui.views.filters import Filter
from condortui.views.times import Window


@dataclass
class State:
    engine: Engine
    limits: Callable[[], Window]  # From --since and --until.
    filter: Filter = field(default_factory=Filter)
    search: Filter = field(default_factory=Filter)  # The last filter, which n and N still look for.
    at: float | None = None  # Set while the board shows the past.
    columns: Columns = field(default_factory=Columns)

    def __post_init__(self) -> None:
        self.pool = self.engine.pool
        self.board = Board(self.pool)
        self._measured = (-1, -1)
        self._kept: dict[str, tuple[list[SlotRow], list[SlotRow]]] = {}
        self._filtered: tuple[Filter | None, list[SlotRow], list[SlotRow]] = None, [], []

    @property
    def moment(self) -> float:
        return self.engine.now if self.at is None else self.at

    @property
    def window(self) -> Window:
        limits = self.limits()
        return limits if self.at is None else limits._replace(until=self.at)

    @property
    def is_loading(self) -> bool:
        hosts = self.pool.hosts.values()
        arriving = any(host.report.link in (Link.CONNECTING, Link.LOADING) for host in hosts)
        return arriving or (not hosts and not self.engine.intake.finished())

    def slots(self) -> list[SlotRow]:
        """The board through the filter. Only hosts whose rows changed are filtered again."""
        if not self.filter:
            return self.board.rows
        if self._filtered[0] is not self.filter or self._filtered[1] is not self.board.rows:
            kept = self._kept if self._filtered[0] is self.filter else {}
            self._kept = {}
            for host, rows in self.board.by_host():
                unchanged = host in kept and kept[host][0] is rows
                self._kept[host] = kept[host] if unchanged else (rows, list(filter(self.filter.admits, rows)))
            self._filtered = self.filter, self.board.rows, [row for _, rows in self._kept.values() for row in rows]
        return self._filtered[2]

    def update(self) -> None:
        self.board.update(self.engine.now, self.at)
        if self._measured != (sizes := (len(self.pool.hosts), len(self.board.rows).bit_length())):
            self._measured = sizes
            host = max((len(short_name(name)) for name in self.pool.hosts), default=3)
            sample = self.board.rows[:: len(self.board.rows) // 500 + 1]
            slot = max((len(row.name) + 1 + len(short_name(row.host)) for row in sample), default=0)
            self.columns = Columns(min(host, 16), min(max(slot, host + 8), 30), min(host, 12) + 5)
