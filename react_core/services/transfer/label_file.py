"""Adds to the user's labels.toml."""

import json
from collections.abc import Sequence

from react_core.common.paths import atomically, home, make_folder
from react_core.common.storable import plain
from react_core.files.text import read_text
from react_core.records.label_set import Mode


def define(added: Sequence[Mode]) -> None:
    """At the end of the user's file, so that their own lines stay as they are."""
    file = make_folder(home()) / "labels.toml"
    text = read_text(file) if file.is_file() else ""
    for mode in added:
        # TOML reads JSON's strings, but for one character.
        values = {name: plain(json.dumps(value, ensure_ascii=False)) for name, value in mode if value}
        lines = "".join(f"{name} = {value}\n" for name, value in values.items()).replace("\x7f", "\\u007f")
        text += f"\n[[label]]\n{lines}"
    with atomically(file.resolve()) as draft:
        draft.write_text(text, encoding="utf-8")
