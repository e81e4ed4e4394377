"""Writes and checks an area's catalogue."""

from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog
from babel.messages import Message as Entry
from babel.messages.pofile import read_po, write_po

from scripts.messages.areas import AREAS, ROOT, area_of, source_files
from scripts.messages.reading import placeholders, read_source, shipped_words

_LOCALE = "zh_Hans"
_HEADER = """# Simplified Chinese, model-written. Kept in step by: python -m scripts.messages update
msgid ""
msgstr ""
"Language: zh_Hans\\n"
"Content-Type: text/plain; charset=utf-8\\n"
"Plural-Forms: nplurals=1; plural=0;\\n"

"""


def path_of(area: str) -> Path:
    return ROOT / "data" / "locale" / _LOCALE / f"{area}.po"


def key_of(entry: Entry) -> tuple[str | None, str]:
    return entry.context, entry.id[0] if entry.pluralizable else entry.id


def translation_of(entry: Entry) -> str:
    return entry.string if isinstance(entry.string, str) else entry.string[0]


def saved(area: str) -> list[Entry]:
    if not path_of(area).exists():
        return []
    with path_of(area).open("rb") as file:
        return [entry for entry in read_po(file, abort_invalid=True) if entry.id]


def extracted(area: str) -> Catalog:
    catalogue = Catalog(locale=_LOCALE, fuzzy=False)
    found = [(path, message) for path in source_files(area) for message in read_source(path).messages]
    for path, message in found + [each for each in shipped_words() if area_of(each[0]) == area]:
        forms = (message.text, message.plural) if message.plural else message.text
        catalogue.add(forms, locations=[(path, None)], context=message.context).flags.clear()
    return catalogue


def agreed() -> dict[tuple[str | None, str], str]:
    """Where areas differ, the first by name wins, as it does in the app."""
    entries = (entry for area in sorted(AREAS, reverse=True) for entry in saved(area))
    return {key_of(entry): translation_of(entry) for entry in entries if translation_of(entry) and not entry.fuzzy}


def update(area: str, new: dict[tuple[str | None, str], str] | None = None) -> Catalog:
    """Adds and drops messages, and takes up what any area has translated. `new` outranks that."""
    catalogue, known = extracted(area), agreed() | (new or {})
    for entry in catalogue:
        if entry.id:
            translation = known.get(key_of(entry), "")
            entry.string = (translation,) if entry.pluralizable else translation
    with path_of(area).open("wb") as file:
        file.write(_HEADER.encode())  # Babel's own has a time in it, which would change with every run.
        write_po(file, catalogue, width=0, omit_header=True, include_lineno=False)
    return catalogue


def _placeholders_differ(entry: Entry) -> bool:
    """A translation has those of the plural, since it serves every count. Both can be filled by the same values."""
    forms = entry.id if entry.pluralizable else [entry.id]
    try:
        wanted = {each for form in forms for each in placeholders(form)}
    except ValueError:  # Its braces are its own.
        return False
    try:
        return placeholders(translation_of(entry)) != wanted
    except ValueError:
        return True


def problems(area: str, known: dict[tuple[str | None, str], str]) -> Iterator[str]:
    """`known` is from `agreed`."""
    for path in source_files(area):
        yield from (f"{path}:{line}: {fault}" for line, fault in read_source(path).faults)
    wanted, have = (
        {key_of(entry): entry for entry in entries if entry.id} for entries in (extracted(area), saved(area))
    )

    def form(entry: Entry) -> object:
        return str(entry.id), any(path.endswith(".js") for path, _ in entry.locations)

    yield from (f"{area}.po: stale: {key[1]!r}" for key in have if key not in wanted)
    for key, entry in wanted.items():
        if key not in have or form(have[key]) != form(entry):
            yield f"{area}.po: not extracted: {key[1]!r}"
        elif have[key].fuzzy or not translation_of(have[key]):
            yield f"{area}.po: untranslated or fuzzy: {key[1]!r}"
        elif _placeholders_differ(have[key]):
            yield f"{area}.po: other placeholders: {key[1]!r}"
        elif translation_of(have[key]) != known[key]:
            yield f"{area}.po: {translation_of(have[key])} here and {known[key]} in another area: {key[1]!r}"


def unwrapped(area: str) -> Iterator[str]:
    for path in source_files(area):
        yield from (f"{path}:{line}: {' '.join(text.split())[:100]}" for line, text in read_source(path).prose)
