"""A table of figures, which the console and every report lay out alike."""

from collections.abc import Sequence
from typing import NamedTuple

UNKNOWN = "-"


class FigureTable(NamedTuple):
    title: str
    noun: str  # What a row is.
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    names: int = 1  # The columns at the left that hold words.
    remarks: Sequence[str] = ()  # Empty, or one for each row.
    note: str = ""

    def tidied(self) -> "FigureTable":
        """Without the columns of which nothing is known, and without rows if that leaves no figure."""
        kept = [at for at in range(len(self.headings)) if any(row[at] != UNKNOWN for row in self.rows)]
        names = len([at for at in kept if at < self.names])
        rows = [[row[at] for at in kept] for row in self.rows] if len(kept) > names else []
        return self._replace(headings=[self.headings[at] for at in kept], rows=rows, names=names)

    def aligned(self) -> list[list[str]]:
        """The headings and then each row, with every cell padded to its column's width."""
        rows = [self.headings, *self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        pads = [str.ljust if at < self.names else str.rjust for at in range(len(widths))]
        return [[pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True)] for row in rows]


def figure(number: float | None, form: str = ",.0f") -> str:
    return UNKNOWN if number is None else format(number, form)
