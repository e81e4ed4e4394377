"""A label as a row of a sheet, and back."""

import csv
import io
import json
import re
from collections.abc import Container, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, unquote

from react_core.common.errors import LabError, one_line
from react_core.common.language import _
from react_core.common.storable import plain
from react_core.files.columns import folded, names_of
from react_core.files.sheets import Columns, Row
from react_core.records.labels import EDITABLE_FIELDS, SHEET_FIELDS, Label, TurnNote
from react_core.trace import stable_id

_TYPES = {name: Label.model_fields[name].annotation for name in SHEET_FIELDS}
_ALWAYS_IN_DIGEST = {
    *("run_id", "annotator", "label", "step", "note", "secondary", "study"),
    *("skipped", "adjudication", "assisted", "evidence"),
}
"""Sheets that are out there bear digests of these. Any later field counts only when it is set."""
_OF_RUN = ("batch", "style", "model", "question", "gold", "answer", "outcome")
_COUNTED = ("outcome_before_labels", "independent_label", "final_label", "final_step")
HEADINGS = (*SHEET_FIELDS, *_OF_RUN, "created_at", "revision", *_COUNTED)
COLUMNS = Columns(
    {name: names_of(name) for name in (*SHEET_FIELDS, "revision", "independent_label")},
    needed=[("run_id",), ("label",)],
)
# An apostrophe that the text itself has before such a sign gets another, so that taking one off is always right.
_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]|'*[\t\r]")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
NOTHING = ("", "na", "nan", "none", "null")
"""How R, pandas and people write that there is no value, folded."""
_TRUTHS = dict.fromkeys(("true", "yes", "y", "1", "x", "wahr", "vrai", "verdadero"), True) | dict.fromkeys(
    ("", "false", "no", "n", "0", "falsch", "faux", "falso"), False
)


@dataclass(frozen=True)
class ExportedRevision:
    """What a row was when it was exported. It is one cell of text, which no spreadsheet reformats."""

    id: str
    run_id: str
    created_at: str
    digest: str

    def __str__(self) -> str:
        return "/".join(["rev", *(quote(part, safe=":+") for part in vars(self).values())])


def cells_of(label: Label) -> dict[str, Any]:
    """What the label says, apart from the spacing that spreadsheets change."""
    cells: dict[str, Any] = label.model_dump(include=set(EDITABLE_FIELDS)) | {"turn_notes": label.turn_notes}
    return cells | {name: "".join(_CONTROLS.sub("", cells[name]).split()) for name in cells if _TYPES[name] is str}


def digest(label: Label) -> str:
    said = label.model_dump(include=set(SHEET_FIELDS)) | cells_of(label) | {"turn_notes": as_text(label.turn_notes)}
    counted = _ALWAYS_IN_DIGEST | label.model_dump(exclude_defaults=True).keys()
    return stable_id(json.dumps({name: said[name] for name in said.keys() & counted}, sort_keys=True))


def to_record(label: Label, run: object, **counted: str | int | None) -> dict[str, Any]:
    """`run` is the run in brief, as the store lists it. `counted` is what the figures take from its labels."""
    revision = ExportedRevision(label.id, label.run_id, label.created_at, digest(label))
    record = label.model_dump() | {name: getattr(run, name) for name in _OF_RUN} | {"revision": str(revision)} | counted
    return {name: record[name] for name in HEADINGS}


def as_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple | list) and not all(isinstance(each, str) for each in value):
        text = json.dumps(value, ensure_ascii=False, default=dict)
        return _CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text)
    return _CONTROLS.sub(
        "", " ".join(value) if isinstance(value, tuple | list) else "" if value is None else str(value)
    )


def _cell(value: Any) -> str:
    return f"'{text}" if _FORMULA.match(text := as_text(value)) else text


def csv_line(values: Iterable[Any]) -> str:
    """No cell can be taken for a formula, even by a spreadsheet that splits at semicolons."""
    cells, line = [_cell(value) for value in values], io.StringIO()
    is_risky = any(re.search("[;\t]", cell) for cell in cells)
    csv.writer(line, quoting=csv.QUOTE_ALL if is_risky else csv.QUOTE_MINIMAL).writerow(cells)
    return line.getvalue()


def revision_in(row: Row) -> ExportedRevision | None:
    try:
        _unused, label_id, run_id, created_at, said = map(unquote, row.text("revision").split("/"))
        made = datetime.fromisoformat(created_at).astimezone(UTC).isoformat(timespec="microseconds")
    except (ValueError, OverflowError):
        return None
    return ExportedRevision(label_id, run_id, made, said)


def _text(row: Row, field: str) -> str:
    value = row.values.get(field)
    if isinstance(value, list):
        return plain(as_text(value) if field == "turn_notes" else " ".join(map(str, value)))
    text = plain(row.text(field))
    return text[1:].strip() if text.startswith("'") and _FORMULA.match(text) else text


def _step(text: str) -> int | None:
    if folded(text) in NOTHING:
        return None
    if not (number := re.fullmatch(r"(\d{1,6})([.,]0*)?([eE]\+?0+)?", text)):
        raise LabError(
            _("The step {text!r} is not a turn's number. Type one such as 2, or nothing.", text=one_line(text, 20))
        )
    return int(number[1])


def _turn_notes(text: str) -> tuple[TurnNote, ...]:
    """One that is typed with no id gets the same at every import."""
    try:
        listed = [] if folded(text) in NOTHING else json.loads(text)
        return tuple(
            TurnNote.model_validate({"id": stable_id(place, each)} | each) for place, each in enumerate(listed)
        )
    except (ValueError, TypeError, RecursionError):
        raise LabError(
            _('The turn_notes are not a list such as [{"turn": 2, "text": "Wrong page"}]. Mend them.')
        ) from None


def _is_title(text: str, modes: Container[str]) -> bool:
    """Or else ids, with spaces between them."""
    return folded(text) in modes or not any("_" in word or folded(word) in modes for word in text.split())


def _value(name: str, text: str, modes: Container[str]) -> Any:
    if name == "label":
        return text or None
    if name == "step":
        return _step(text)
    if name == "turn_notes":
        return _turn_notes(text)
    if _TYPES[name] is str:
        return text
    if _TYPES[name] is bool:
        if text.casefold() not in _TRUTHS:
            column = name.title()
            raise LabError(_("{column} is yes or no, not {text!r}.", column=column, text=one_line(text, 20)))
        return _TRUTHS[text.casefold()]
    if _TYPES[name] == tuple[str, ...]:
        parts = [part.strip() for part in re.split("[,;|]", text)]
        names = (
            each
            for part in parts
            for each in ([part] if name == "secondary" and _is_title(part, modes) else part.split())
        )
        return tuple(each for each in names if each not in ("", "NA"))
    return Label.model_fields[name].default if folded(text) in NOTHING else text


def fields_in(row: Row, modes: Container[str]) -> dict[str, Any]:
    """The fields of a Label that the file has columns for. `modes` are the folded ids and titles that are known."""
    return {name: _value(name, _text(row, name), modes) for name in SHEET_FIELDS if name in row.values}
