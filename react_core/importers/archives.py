"""Zip archives that hold runs: Inspect's logs, and a workshop's."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from react_core.common.errors import LabError, one_line
from react_core.common.language import _
from react_core.files.json_values import LARGEST_RECORD, parsed
from react_core.files.text import most_unpacked


class Archive:
    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self._archive, self.name, self.names = archive, path.name, dict.fromkeys(archive.namelist())
        # No member is read past its stated size, so the stated sizes bound the work.
        most = most_unpacked(path.stat().st_size)
        if sum(member.file_size for member in archive.infolist()) > most:
            raise LabError(
                _(
                    "{file} unpacks to more than {n:,} MB. If it is sound, unpack or convert it.",
                    file=path.name,
                    n=most >> 20,
                )
            )

    @contextmanager
    def _member(self, name: str) -> Iterator[IO[bytes]]:
        from zstandard import ZstdError

        try:
            with self._archive.open(name) as stream:
                yield stream
        except (ZstdError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError) as error:
            raise LabError(_("This part of the archive is damaged or locked. Copy the file again.")) from error

    def record(self, name: str) -> dict[str, Any]:
        if (size := self._archive.getinfo(name).file_size) > LARGEST_RECORD:
            raise LabError(_("This record is longer than {most:,} characters.", most=LARGEST_RECORD))
        with self._member(name) as stream:
            content = stream.read(size)
        try:
            value = parsed(content.decode(errors="replace"))
        except (ValueError, RecursionError) as error:
            raise LabError(_("This is not valid JSON ({cause}).", cause=one_line(error, 80))) from error
        if not isinstance(value, dict):
            raise LabError(_("This part of the archive is not a JSON object."))
        return value

    @contextmanager
    def unpacked(self, name: str) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, Path(name).name)
            with path.open("wb") as copy, self._member(name) as stream:
                shutil.copyfileobj(stream, copy)
            yield path


@contextmanager
def opened(path: Path) -> Iterator[Archive]:
    import zipfile_zstd  # noqa: F401  Teaches zipfile the compression that Inspect uses.

    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise LabError(_("{file} is a damaged or unfinished zip archive. Copy it again.", file=path.name)) from error
    with archive:
        yield Archive(path, archive)
