"""Our own export. exporters/native.py holds its layout."""

from react_core.common.language import N_
from react_core.exporters.native import unpack
from react_core.files.json_records import JsonRecord
from react_core.importers.base import ImportedRun, JsonReader
from react_core.styles.catalog import style_named

TITLE = N_("our own export and workshop.zip")
OWN_EXPORT = N_("ReAct Lab export")


def _read(record: JsonRecord) -> ImportedRun:
    packed = unpack(record.value)
    for each in (packed, *packed.forks):
        style_named(each.run.setup.style)
    return ImportedRun(OWN_EXPORT, packed.run, packed)


def _fits(value: object) -> bool:
    """The first release dumped a run without a version."""
    if not isinstance(value, dict):
        return False
    return "format_version" in value or (isinstance(value.get("question"), dict) and {"setup", "steps"} <= value.keys())


READERS = [JsonReader(_fits, _read)]
