"""A JSON record whose trace is labelled text, as in the ReAct authors' result dictionaries."""

from react_core.common.errors import LabError
from react_core.common.language import N_, _
from react_core.files.json_records import JsonRecord
from react_core.importers.base import ImportedRun, JsonReader, drafted
from react_core.importers.fields import MAY_BE_TRACE, TRACE, fields_of, fill_in, keep_metadata
from react_core.importers.printed import read_last
from react_core.importers.transcript import labelled

TITLE = N_("ReAct result files")
_COUNTED = ("f1", "steps", "n_calls", "n_badcalls")
"""What the authors' code counts from the trace."""


def _has_labels(value: object) -> bool:
    lines = value.split("\n") if isinstance(value, str) else value if isinstance(value, list) else []
    return any(isinstance(line, str) and (part := labelled(line)) and not part.asks for line in lines)


def _fits(value: object) -> bool:
    if not isinstance(value, dict):
        return False
    fields = fields_of(value)
    # A wrapper may keep its list of records under one of these names too.
    return any(isinstance(fields.get(name), str) for name in TRACE) or any(
        _has_labels(fields[name]) for name in (*TRACE, *MAY_BE_TRACE) if name in fields
    )


def _read(record: JsonRecord) -> ImportedRun:
    """A number that a record is filed under is its question's index."""
    fields = {"index": record.key} | fields_of(record.value)
    for name in (*TRACE, *MAY_BE_TRACE):
        value = fields.get(name)
        if isinstance(value, list) and all(isinstance(line, str) for line in value):
            value = "\n".join(value)
        if isinstance(value, str) and (draft := read_last(value)).steps:
            keep_metadata(fill_in(draft, fields), record.value, (name, *_COUNTED))
            return drafted(N_("result dictionaries"), draft)
    named = next(name for name in (*TRACE, *MAY_BE_TRACE) if name in fields)
    raise LabError(_("The field {named} holds no Thought, Action or Answer, and no messages.", named=named))


READERS = [JsonReader(_fits, _read)]
