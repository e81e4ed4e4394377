"""A backup is one zip file: the database, and the files in the home folder that cannot be fetched again."""

# not translated: the whole file. Only the command line does this.

import re
import shutil
import tempfile
import zlib
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from pydantic import ValidationError

from react_core.common.errors import LabError, one_line
from react_core.common.paths import atomically, home, make_folder
from react_core.datasets.catalog import BUILT_IN
from react_core.files.restoring import finish_restoring, replace_files
from react_core.files.text import checked_size
from react_core.services.lab import Lab
from react_core.store.database import configured_url
from react_core.store.snapshots import is_in_use, make_ready, take_snapshot
from react_core.trace import Record, new_id, now

FORMAT_VERSION = 1
_CONTENTS, _DATABASE = "backup.json", "lab.db"
_OWN = ("labels.toml", "lessons/*.toml", "datasets/*.sqlite", "webshop/*.sqlite", "alfworld/games/*.json.gz")
_OWN_NAME = re.compile("|".join(re.escape(pattern).replace(r"\*", r"[^/\\\0]+") for pattern in _OWN))


class Contents(Record):
    format_version: int
    made_at: str = ""
    runs: int | None = None
    """None when the database is left out."""
    files: int = 0

    @property
    def summary(self) -> str:
        runs = "No database." if self.runs is None else f"Runs: {self.runs:,}."
        return f"{runs} Other files: {self.files:,}."


@dataclass(frozen=True)
class Restored:
    contents: Contents
    set_aside: Path | None
    """Holds whatever the backup took the place of."""


def _own_files() -> list[str]:
    found = {file.relative_to(home()).as_posix() for each in _OWN for file in home().glob(each) if file.is_file()}
    return sorted(filter(_OWN_NAME.fullmatch, found - {f"datasets/{name}.sqlite" for name in BUILT_IN}))


def _stamp() -> str:
    return f"{datetime.now():%Y-%m-%d-%H%M%S}"


def back_up(lab: Lab, out: Path | None = None, *, files_only: bool = False) -> tuple[Path, Contents]:
    """Safe while the app runs. `out` is a new file, or a folder to put one in."""
    lab.require_owner("make a backup")
    if not (lab.db.is_sqlite or files_only):
        raise LabError("Back up PostgreSQL with pg_dump, and your other files with `react-lab backup --files-only`.")
    out = out or Path()
    target = out / f"react-lab-{_stamp()}.zip" if out.is_dir() else out
    if target.exists():
        raise LabError(f"{target} is already there, and a backup replaces nothing. Give --out another name.")
    with atomically(target) as draft:
        # It holds a workshop's host link.
        draft.touch(mode=0o600)
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            snapshot, runs = draft.with_name(f"{draft.name}.db"), None
            if not files_only:
                runs = take_snapshot(lab.db, snapshot)
                archive.write(snapshot, _DATABASE)
            # After the database, so that every dataset which its runs name is there.
            for name in (names := _own_files()):
                archive.write(home() / name, name)
            contents = Contents(format_version=FORMAT_VERSION, made_at=now(), runs=runs, files=len(names))
            archive.writestr(_CONTENTS, contents.model_dump_json())
    return target, contents


def _unpack(archive: ZipFile, folder: Path) -> tuple[Contents, list[str]]:
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in archive.infolist()):
        raise BadZipFile  # The other methods unpack without a bound on memory.
    with archive.open(_CONTENTS) as stream:
        contents = Contents.model_validate_json(stream.read(1 << 16))
    if contents.format_version > FORMAT_VERSION:
        raise LabError(f"This backup has format {contents.format_version}, from a newer release. Upgrade ReAct Lab.")
    names = [name for name in dict.fromkeys(archive.namelist()) if name != _CONTENTS and not name.endswith("/")]
    if stray := next((name for name in names if name != _DATABASE and not _OWN_NAME.fullmatch(name)), None):
        raise LabError(f"This backup holds {one_line(stray, 60)!r}, which is no file of a lab. Choose another backup.")
    if (_DATABASE in names) != (contents.runs is not None):
        raise BadZipFile
    needed = sum(archive.getinfo(name).file_size for name in names)
    if needed > shutil.disk_usage(folder).free:
        raise LabError(f"This backup unpacks to {needed >> 20:,} MB, more than {home()} has free. Free some space.")
    archive.extractall(folder, names)
    return contents, names


def _set_aside(files: dict[str, Path]) -> Path | None:
    """Copies them, so that the lab stays whole. The folder is laid out as a home, which REACT_LAB_HOME can name."""
    present = {name: file for name, file in files.items() if file.exists()}
    if not present:
        return None
    folder = make_folder(home() / "replaced") / f"{_stamp()}-{new_id()[:6]}"
    with atomically(folder) as draft:
        draft.mkdir(mode=0o700)
        for name, file in present.items():
            make_folder((draft / name).parent)
            shutil.copy2(file, draft / name)
    return folder


def _database_file() -> Path:
    url = configured_url()
    if url.get_backend_name() != "sqlite":
        raise LabError("This backup holds a SQLite database. Unset REACT_LAB_DB, or use pg_restore for PostgreSQL.")
    # SQLite keeps its log beside the file that a link leads to.
    file = Path(url.database or "").resolve()
    if is_in_use(file):
        raise LabError(f"The database {file} is in use. Stop the app and any batch, then restore again.")
    return file


def restore(backup: Path) -> Restored:
    """Takes no Lab, because the present database may be damaged. Nothing moves until the backup has proved whole."""
    if not backup.is_file():
        checked_size(backup)
    finish_restoring()
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=make_folder(home())) as scratch:
        try:
            with ZipFile(backup) as archive:
                contents, names = _unpack(archive, Path(scratch))
        except (BadZipFile, KeyError, ValidationError, zlib.error, EOFError, RuntimeError, UnicodeError) as error:
            raise LabError(
                f"{backup.name} is damaged, or is no backup. Choose a file that `react-lab backup` made."
            ) from error
        places = {name: home() / name for name in names}
        old = dict(places)
        if _DATABASE in names:
            make_ready(Path(scratch, _DATABASE))
            database = places[_DATABASE] = _database_file()
            old |= {name: home() / name for name in _own_files()}
            old |= {_DATABASE + end: Path(f"{database}{end}") for end in ("", "-wal", "-shm", "-journal")}
        set_aside = _set_aside(old)
        new = {place: Path(scratch, name) for name, place in places.items()}
        # Someone may have started the app while the files were copied.
        replace_files(new, old.values(), lambda: _DATABASE in names and _database_file())
    return Restored(contents, set_aside)
