"""Opens a text file however it was saved, without reading it into memory."""

import gzip
import io
import zlib
from pathlib import Path
from typing import Any, TextIO

from react_core.common.errors import LabError
from react_core.common.language import _

LARGEST_FILE = 8 << 30
"""In bytes, before and after unpacking."""
MOST_EXPANSION = 300
ALWAYS_UNPACKED = 64 << 20
"""Up to this many bytes, a file may expand by any factor."""

_SAMPLE = 1 << 18


def checked_size(path: Path) -> int:
    """Raises LabError for a file that is missing, empty or too large."""
    if not path.exists():
        raise LabError(_("There is no file {path}. Check the path.", path=path))
    if path.is_dir():
        raise LabError(_("{path} is a folder. Name a saved file.", path=path))
    if not path.is_file():
        raise LabError(_("{path} is not a regular file. Name a saved file.", path=path))
    size = path.stat().st_size
    if size == 0:
        raise LabError(_("{file} is empty. Choose another file.", file=path.name))
    if size > LARGEST_FILE:
        raise LabError(_("{file} is larger than the limit of {n} GB. Split it.", file=path.name, n=LARGEST_FILE >> 30))
    return size


def most_unpacked(size: int) -> int:
    return min(LARGEST_FILE, max(ALWAYS_UNPACKED, size * MOST_EXPANSION))


class _RawStream(io.RawIOBase):
    """A file's bytes, unpacked if need be."""

    def __init__(self, path: Path) -> None:
        self._name, self._size = path.name, checked_size(path)
        self._file = path.open("rb")
        self.is_packed = self._file.peek(2)[:2] == b"\x1f\x8b"
        self._content = gzip.GzipFile(fileobj=self._file) if self.is_packed else self._file
        self._left = most_unpacked(self._size)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = self._content.readinto(buffer)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise LabError(_("{file} is a damaged or unfinished gzip file. Copy it again.", file=self._name)) from error
        self._left -= count
        if self._left < 0:
            limit = most_unpacked(self._size) >> 20
            raise LabError(
                _("{file} unpacks to more than {n:,} MB. If it is sound, unpack it first.", file=self._name, n=limit)
            )
        return count

    def share(self) -> float:
        return min(1.0, self._file.tell() / self._size)

    def close(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()
        super().close()


def _codec(sample: bytes, name: str) -> str:
    import chardet

    # Colour codes would make a log pass for a binary file, and base64 may pass for UTF-7.
    sample = sample.replace(b"\x1b", b" ")
    found = chardet.detect(sample, max_bytes=2 * _SAMPLE, prefer_superset=True, exclude_encodings=("utf-7", "hz"))
    if found["encoding"] is None:
        raise LabError(
            _(
                "{name} is a binary file ({mime_type}), not text. Save its content as plain text.",
                name=name,
                mime_type=found["mime_type"],
            )
        )
    return found["encoding"]


def read_text(path: Path) -> str:
    """For a small file of settings, which may be empty."""
    content = path.read_bytes()
    return content.decode(_codec(content, path.name), "replace")


def _sample(path: Path) -> bytes:
    with io.BufferedReader(source := _RawStream(path)) as content:
        sample = content.read(_SAMPLE)
        if not sample.strip() and not content.peek(1):
            raise LabError(_("{file} is empty. Choose another file.", file=path.name))
        # The first letter that tells the encodings apart may come late.
        while sample.isascii() and content.peek(1):
            sample = content.read(_SAMPLE)
        sample += content.read(_SAMPLE)
        # Unpacking is far cheaper than parsing, so a file that unpacks to too much is found out first.
        while source.is_packed and content.read(_SAMPLE):
            pass
        return sample


def encoding_of(path: Path) -> str:
    """The name to show for the encoding that `open_text` reads a file in. Empty for a zip archive or a workbook."""
    if is_zip(path):
        return ""
    # not translated
    name = _codec(sample := _sample(path), path.name).upper().removesuffix("-SIG").replace("WINDOWS", "Windows")
    return "ASCII" if sample.isascii() and name == "Windows-1252" else name


def is_zip(path: Path) -> bool:
    with path.open("rb") as content:
        return content.read(4) == b"PK\x03\x04"


def open_text(path: Path) -> TextIO:
    """Every line ends in `\\n`, and a damaged character reads as U+FFFD. It can't seek: open it again instead."""
    encoding = _codec(_sample(path), path.name)
    return io.TextIOWrapper(io.BufferedReader(_RawStream(path), _SAMPLE), encoding=encoding, errors="replace")


def share_read(stream: TextIO) -> float:
    """How far a stream from `open_text` has got, from 0 to 1."""
    source = getattr(getattr(stream, "buffer", None), "raw", None)
    return source.share() if isinstance(source, _RawStream) else 0.0
