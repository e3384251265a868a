"""What the user is looking at, shared by every screen."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from condortui.engine import Engine
from condortui.journal.journal import Journal
from condortui.model.intake import ARRIVING
from condortui.ui.builder import Builder
from condortui.ui.memory import Memory
from condortui.ui.news import News
from condortui.ui.widgets.slot_columns import Columns
from condortui.views.events.filters import Filter
from condortui.views.labels import PoolLabels
from condortui.views.problems.problems import Problem, problems
from condortui.views.slots.board import Board
from condortui.views.slots.capacity import Capacity
from condortui.views.slots.filtered_board import FilteredBoard
from condortui.views.slots.slot_row import SlotRow
from condortui.views.steps import Steps
from condortui.views.times import Window

_MEASURED_ROWS = 500  # On a bigger board, a sample decides the widths.
_WIDEST_HOST = 16
_WIDEST_SLOT = 30
_WIDEST_SCHEDD = 12


class Choices(NamedTuple):
    """What the user has asked of the board."""

    filter: Filter
    at: float | None


@dataclass
class ConsoleState:
    engine: Engine
    limits: Callable[[], Window]  # From --since and --until.
    journal: Journal
    filter: Filter = field(default_factory=Filter)
    search: Filter = field(default_factory=Filter)  # The last filter, which n and N still look for.
    at: float | None = None  # Set while the board shows the past.
    columns: Columns = field(default_factory=Columns)
    wants_all_events: bool = False

    def __post_init__(self) -> None:
        self.pool = self.engine.pool
        self.board = Board(self.pool)
        self.capacity = Capacity(self.pool, self.board)
        self.labels = PoolLabels(self.pool)
        self.news = News(self.engine)
        self.memory = Memory(self.engine, self.journal)
        self.problems: list[Problem] = []  # Those within --since and --until.
        self._measured_for: object = None
        self._filtered = FilteredBoard(self.board)
        self.builder = Builder()  # For the board and all that is made from it. The app advances it.
        self.choices_shown: Choices | None = None  # What the slots were last built for.
        self._choices_begun: Choices | None = None

    @property
    def moment(self) -> float:
        return self.engine.now if self.at is None else self.at

    @property
    def window(self) -> Window:
        limits = self.limits()
        return limits if self.at is None else limits._replace(until=self.at)

    @property
    def shows_main_events(self) -> bool:
        """A filter for what lines say looks through all of them."""
        return not self.wants_all_events and not self.filter.asks_for_lines

    @property
    def is_loading(self) -> bool:
        if self.engine.awaits_zones:
            return True
        if not self.pool.hosts:
            return not self.engine.intake.finished()
        return any(host.report.link in ARRIVING for host in self.pool.visited.values())

    def look_at(self, host: str) -> bool:
        """Attaches a host of a big pool, and keeps it attached. Returns whether it is such a host."""
        return self.engine.attachments.open(host, self.engine.now)

    @property
    def is_board_behind(self) -> bool:
        """Whether the slots are not yet those that the user asked for."""
        return self.builder.is_building and self.choices_shown != self._choices_begun

    @property
    def slots_by_host(self) -> dict[str, list[SlotRow]]:
        return self._filtered.by_host

    def slots(self) -> list[SlotRow]:
        """The rows of the board that the filter admits."""
        return self._filtered.rows

    def update(self) -> None:
        """A big board is not done by the time that this returns. Until it is, the last one stands."""
        choices = Choices(self.filter, self.at)
        if choices != self._choices_begun or not self.builder.is_building:
            self._choices_begun = choices
            self.builder.begin(self._building(choices))
        window = self.limits()
        self.problems = [problem for problem in problems(self.pool.findings) if problem.meets(window)]
        self.news.update([problem.root for problem in self.problems])

    def _building(self, choices: Choices) -> Steps[None]:
        if not self.engine.awaits_zones:
            yield from self.board.updating(self.engine.now, choices.at)
            yield from self.capacity.updating(is_past=choices.at is not None)
        yield from self._filtered.updating(choices.filter)
        self.choices_shown = choices
        # Columns are measured again only when they may have changed, or when the board has doubled or halved.
        board_magnitude = len(self.board.rows).bit_length()
        widest = len(self.board.states_seen), self.board.extremes
        sizes = (len(self.pool.hosts), self.pool.reading_version, widest, board_magnitude)
        if sizes != self._measured_for:
            self._measured_for = sizes
            self.columns = self._measure()
        yield from self.memory.updating(self.capacity if choices.at is None else None)

    def _measure(self) -> Columns:
        usual, rows, most = Columns(), self.board.rows, self.board.extremes
        host = max((len(self.labels.host(name)) for name in self.pool.hosts), default=usual.host)
        sample = rows[:: len(rows) // _MEASURED_ROWS + 1]
        slots = [len(self.labels.slot(row.name, row.host)) for row in sample]
        states = [len(state) for state, _ in self.board.states_seen]
        with_activities = [len(f"{state}/{activity}") for state, activity in self.board.states_seen]
        return Columns(
            host=min(host, _WIDEST_HOST),
            slot=min(max([len("slot1_1@") + host, *slots]), _WIDEST_SLOT),
            job=min(host, _WIDEST_SCHEDD) + len("#12.0"),
            state=max([usual.state, *states]),
            state_and_activity=max([usual.state_and_activity, *with_activities]),
            job_number=max(usual.job_number, most.job_number),
            cpus=0 if most.cpus is None else len(str(most.cpus)),
            gpus=len(str(most.gpus)) if most.gpus else 0,
            has_children=most.has_children,
            has_several_schedds=len(most.schedds) > 1,
        )
