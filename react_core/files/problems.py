"""What could not be read in a file, and where."""

from dataclasses import dataclass, field

from react_core.common.language import _

MOST_KEPT = 100


@dataclass(frozen=True)
class Problem:
    line: int
    """From 1. In a sheet, the row. 0 where the reason names a whole file."""
    reason: str

    def __str__(self) -> str:
        return _("Line {n}: {our_reason}", n=self.line, our_reason=self.reason) if self.line else self.reason


@dataclass
class Problems:
    """Counts every problem and keeps the first few."""

    count: int = 0
    kept: list[Problem] = field(default_factory=list)

    def add(self, problem: Problem) -> None:
        self.count += 1
        if len(self.kept) < MOST_KEPT:
            self.kept.append(problem)

    def __bool__(self) -> bool:
        return self.count > 0

    def lines(self, most: int = MOST_KEPT) -> list[str]:
        shown = [str(problem) for problem in self.kept[:most]]
        return shown + ([_("And {n:,} more.", n=self.count - len(shown))] if self.count > len(shown) else [])
