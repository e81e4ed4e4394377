"""Plain records of tables and bar charts, and their Markdown, LaTeX, HTML and JSON. Every text in them is literal."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from react_core.common.language import CHINESE, _, current_language, pgettext

Row = Mapping[str, Any]
MISSING = "–"


def percent(share: float) -> str:
    return f"{share:.1%}"


def percent_range(interval: Sequence[float]) -> str:
    return f"{100 * interval[0]:.1f}–{interval[1]:.1%}"


def decimal(value: float) -> str:
    return f"{value:z.2f}".replace("-", "−")


def decimal_range(interval: Sequence[float]) -> str:
    return pgettext("range", "{low} to {high}", low=decimal(interval[0]), high=decimal(interval[1]))


def whole(count: int) -> str:
    return f"{count:,}"


@dataclass(frozen=True)
class Field:
    """A column."""

    key: str
    title: str
    show: Callable[[Any], str] = str
    """Never given None."""
    figure: bool = False
    """Set flush right."""


def figure(key: str, title: str, show: Callable[[Any], str] = whole) -> Field:
    return Field(key, title, show, figure=True)


@dataclass(frozen=True)
class Table:
    key: str
    """Its name in JSON."""
    title: str
    fields: Sequence[Field]
    rows: Sequence[Row]
    """Plain values: proportions from 0 to 1, and None for what is undefined."""
    notes: Sequence[str] = ()
    records: Sequence[Row] | None = None
    """What JSON gets in place of the rows, where those are laid out for reading."""

    @property
    def shown(self) -> list[Field]:
        """A column with nothing in it is left out."""
        return [field for field in self.fields if any(row[field.key] != "" for row in self.rows)]

    def cells(self) -> list[list[str]]:
        fields = self.shown
        return [
            [MISSING if row[field.key] is None else field.show(row[field.key]) for field in fields] for row in self.rows
        ]


@dataclass(frozen=True)
class Bar:
    panel: str
    band: str
    """Bars of one band share a denominator."""
    name: str
    colour: str
    share: float | None
    interval: tuple[float, float] | None
    text: str
    reference: float | None = None
    """A figure to compare with."""


@dataclass(frozen=True)
class Chart:
    title: str
    axis: str
    bars: Sequence[Bar]
    reference: str = ""
    """Whose the bars' reference figures are."""
    tentative: bool = False
    """Drawn hatched."""


@dataclass(frozen=True)
class Section:
    title: str
    tables: Sequence[Table]
    charts: Sequence[Chart] = ()
    empty: str = ""
    """What to say when no table has a row."""

    @property
    def filled(self) -> list[Table]:
        return [table for table in self.tables if table.rows]


@dataclass(frozen=True)
class Report:
    title: str
    scope: str
    sections: Sequence[Section]


def json_text(report: Report) -> str:
    """Each table's rows under its key, even when it has none. Tables that share a key are joined."""
    rows: dict[str, list[Row]] = {}
    notes: dict[str, list[str]] = {}
    for table in (table for section in report.sections for table in section.tables):
        rows.setdefault(table.key, []).extend(table.rows if table.records is None else table.records)
        if table.rows:
            notes[table.key] = list(dict.fromkeys([*notes.get(table.key, ()), *table.notes]))
    return json.dumps({"scope": report.scope, **rows, "notes": notes}, allow_nan=False) + "\n"


def _legend(chart: Chart) -> str:
    rings = [_("Rings: {reference}.", reference=chart.reference)] if chart.reference else []
    return " ".join([_("{axis}, from 0 to 100%. Lines are 95% intervals.", axis=chart.axis), *rings])


def html(report: Report) -> str:
    """One file with no script, which makes no request."""
    from jinja2 import Environment, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(Path(__file__).with_name("html_report.html").read_text(encoding="utf-8"))
    return template.render(report=report, language=current_language(), legend=_legend) + "\n"


def _one_line(text: str) -> str:
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|~$&#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", _one_line(text))


def markdown_table(table: Table) -> str:
    """Padded, so that it also reads well in a terminal."""
    fields = table.shown
    rows = [[_markdown(cell) for cell in row] for row in ([field.title for field in fields], *table.cells())]
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["-" * (width - 1) + (":" if field.figure else "-") for field, width in zip(fields, widths, strict=True)]

    def line(row: Iterable[str]) -> str:
        cells = zip(row, fields, widths, strict=True)
        return f"| {' | '.join(cell.rjust(n) if field.figure else cell.ljust(n) for cell, field, n in cells)} |"

    grid = "\n".join(map(line, [rows[0], rule, *rows[1:]]))
    return "\n\n".join([f"### {_markdown(table.title)}", grid, *map(_markdown, table.notes)]) + "\n"


def markdown(report: Report) -> str:
    parts = [f"# {_markdown(report.title)}\n", f"{_markdown(report.scope)}\n"]
    for section in report.sections:
        parts.append(f"## {_markdown(section.title)}\n")
        parts += [markdown_table(table) for table in section.filled] or [f"{_markdown(section.empty)}\n"]
    return "\n".join(parts)


_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "–": "--", "−": "$-$", "→": r"$\rightarrow$"}
    # At the start of a row, these would be read as part of the line break before them.
    | {"[": "{[}", "]": "{]}", "*": "{*}"}
)


def _latex(text: str) -> str:
    return _one_line(text).translate(_LATEX)


def latex_table(table: Table) -> str:
    fields = table.shown
    head, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in ([each.title for each in fields], *table.cells()))
    caption = _latex(" ".join([pgettext("caption", "{title}.", title=table.title), *table.notes]))
    columns = "".join("r" if field.figure else "l" for field in fields)
    # Plain LaTeX cannot set Chinese.
    needs = r"% \usepackage{booktabs,ctex}" if current_language() == CHINESE else r"% Needs \usepackage{booktabs}"
    lines = [
        *(needs, r"\begin{table}[htbp]", r"\centering\small", rf"\caption{{{caption}}}"),
        *(rf"\begin{{tabular}}{{{columns}}}", r"\toprule", head, r"\midrule", *rows, r"\bottomrule"),
        *(r"\end{tabular}", r"\end{table}"),
    ]
    return "\n".join(lines) + "\n"


def latex(report: Report) -> str:
    """Tables to paste into a paper, not a whole document."""
    tables = (latex_table(table) for section in report.sections for table in section.filled)
    return "\n".join([f"% {_one_line(report.scope)}\n", *tables])
