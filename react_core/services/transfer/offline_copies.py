"""Carries packs and prepared models to computers with no network, in a folder that is laid out like a home folder."""

# not translated: the whole file. Only the command line does this.

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from react_core.common.errors import LabError
from react_core.common.paths import atomically, home, make_folder
from react_core.common.progress import Watcher
from react_core.files import packs
from react_core.models.local import layout
from react_core.models.local.files import is_prepared, known_models, prepare
from react_core.models.local.hub import size_in_words
from react_core.services.lab import Lab
from react_core.services.transfer.downloads import fetch_pack

_MODEL_FILES = (layout.CONFIG_FILE, layout.TOKENIZER_FILE, layout.GRAPH_FILE, layout.WEIGHTS_FILE)
# A prepared model has no published checksums, so it travels with its own.
_SUMS = "SHA256SUMS"
_CHUNK = 1 << 22


def _copy(source: Path, target: Path, watcher: Watcher) -> str:
    """Returns the SHA-256 of what was copied."""
    digest, size = hashlib.sha256(), source.stat().st_size
    if (free := shutil.disk_usage(target.parent).free) < size:
        raise LabError(f"{source.name} needs {size_in_words(size)}, and {size_in_words(free)} is free. Make room.")
    with source.open("rb") as content, target.open("wb") as output:
        while chunk := content.read(_CHUNK):
            watcher.check()
            digest.update(chunk)
            output.write(chunk)
            if size > _CHUNK:
                watcher.on_note(f"Copying {source.name}", output.tell() / size)
    return digest.hexdigest()


def _damaged(file: Path) -> LabError:
    return LabError(f"{file} is missing or damaged. Fill the folder again with `react-lab fetch --to FOLDER`.")


def _copy_pack(name: str, source: Path, target: Path, watcher: Watcher) -> None:
    for file in packs.pack_named(name).files:
        place = Path("packs", name, file.name)
        with atomically(make_folder(target / place.parent) / file.name) as draft:
            if not (source / place).is_file() or _copy(source / place, draft, watcher) != file.sha256:
                raise _damaged(source / place)


def _copy_model(source: Path, target: Path, watcher: Watcher, *, verify: bool) -> None:
    for name in (*_MODEL_FILES, *([_SUMS] if verify else [])):
        if not (source / name).is_file():
            raise _damaged(source / name)
    expected = (source / _SUMS).read_text(encoding="utf-8", errors="replace").splitlines() if verify else []
    with atomically(make_folder(target.parent) / target.name) as draft:
        draft.mkdir()
        lines = []
        for name in _MODEL_FILES:
            lines.append(f"{_copy(source / name, draft / name, watcher)}  {name}")
            if verify and lines[-1] not in expected:
                raise _damaged(source / name)
        (draft / _SUMS).write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")
        shutil.rmtree(target, ignore_errors=True)


def _apart_from_home(folder: Path) -> Path:
    folder = folder.expanduser()
    if folder.resolve() == home().resolve():
        raise LabError(f"{folder} is the app's home folder already. Name another folder.")
    return folder


def _with_needs(names: Sequence[str]) -> list[str]:
    needs = (each for name in names if name in packs.packs() for each in packs.pack_named(name).needs)
    return list(dict.fromkeys([*needs, *names]))


def gather(lab: Lab, watcher: Watcher, folder: Path, names: Sequence[str]) -> Iterator[str]:
    """Copies packs and known models into the folder, downloading those that are not here. Yields each when done."""
    lab.require_owner("copy downloads to a folder")
    folder = _apart_from_home(folder)
    if strays := [name for name in names if name not in (*packs.packs(), *known_models())]:
        raise LabError(f"{strays[0]} is not one of the app's downloads. Copy it yourself.")
    # With no parents made, a USB drive that is not plugged in can't be mistaken for a folder on this disk.
    if not folder.parent.is_dir() or folder.is_file():
        raise LabError(f"Cannot make the folder {folder}. Check the path, and that the drive is plugged in.")
    folder.mkdir(exist_ok=True)
    for name in _with_needs(names):
        if name in packs.packs():
            packs.fetch(name, watcher)
            _copy_pack(name, home(), folder, watcher)
        else:
            _copy_model(prepare(name, watcher), folder / "models" / name, watcher, verify=False)
        yield name


def copy_from_folder(lab: Lab, watcher: Watcher, folder: Path, names: Sequence[str] = ()) -> Iterator[str]:
    """Installs what `gather` left, or the named part of it, and never uses the network. Yields each when done."""
    lab.require_owner("copy downloads from a folder")
    folder = _apart_from_home(folder)
    held = [name for name in packs.packs() if (folder / "packs" / name).is_dir()]
    held += [name for name in known_models() if (folder / "models" / name).is_dir()]
    wanted = _with_needs(names or held)
    if not held or (lacking := [name for name in wanted if name not in held]):
        what = lacking[0] if held else "packs and no model"
        raise LabError(f"{folder} holds no {what}. Check the path, or fill it with `react-lab fetch --to FOLDER`.")
    for name in wanted:
        if name in packs.packs():
            _copy_pack(name, folder, home(), watcher)
            fetch_pack(lab, watcher, name)
        elif not is_prepared(name):
            _copy_model(folder / "models" / name, home() / "models" / name, watcher, verify=True)
        yield name
