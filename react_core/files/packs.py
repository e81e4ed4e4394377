"""Other people's files, which users download: pinned to a commit and checked by SHA-256."""

import hashlib
import os
import tomllib
from collections.abc import Generator
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from react_core.common.errors import LabError, Outage
from react_core.common.language import N_, _
from react_core.common.paths import DATA, atomically, home, make_folder
from react_core.common.progress import SILENT, Watcher
from react_core.trace import Record

GITHUB = "https://raw.githubusercontent.com"
_CHUNK = 1 << 16
_TIMEOUT_SECONDS = 30
_CURE = N_("Try again, or set REACT_LAB_MIRROR to a URL or folder that holds a good copy.")


class PackFile(Record):
    source: str
    """owner/repo/commit/path"""
    sha256: str
    bytes: int
    """The most that is accepted."""
    save_as: str = ""
    """For files of one pack that share a name."""

    @property
    def name(self) -> str:
        return self.save_as or self.source.rpartition("/")[2]


class PackLabels(Record):
    """Its authors' labels. Their label set is in data/pack_labels."""

    file: str
    annotator: str
    study: str


class Pack(Record):
    name: str
    kind: Literal["questions", "prompts", "runs"]
    title: str
    credit: str
    licence: str
    files: tuple[PackFile, ...]
    model: str | None = None
    dataset: str | None = None
    """The model and the dataset of a pack's runs, where its files do not name them."""
    needs: tuple[str, ...] = ()
    """Packs that are fetched with it."""
    labels: PackLabels | None = None

    @property
    def size(self) -> int:
        """In bytes."""
        return sum(file.bytes for file in self.files)


@cache
def packs() -> dict[str, Pack]:
    manifest = tomllib.loads((DATA / "packs.toml").read_text(encoding="utf-8"))
    return {name: Pack(name=name, **entry) for name, entry in manifest.items()}


def pack_named(name: str) -> Pack:
    if name not in packs():
        raise LabError(_("There is no pack {name!r}. Choose from: {names}.", name=name, names=", ".join(packs())))
    return packs()[name]


def _folder(pack: str) -> Path:
    return home() / "packs" / pack


def _intact(pack: str, file: PackFile) -> bool:
    path = _folder(pack) / file.name
    if not path.is_file() or path.stat().st_size > file.bytes:
        return False
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == file.sha256


def is_fetched(name: str) -> bool:
    return all(_intact(name, file) for file in pack_named(name).files)


def pack_file(pack: str, filename: str) -> Path:
    file = {file.name: file for file in pack_named(pack).files}[filename]
    path = _folder(pack) / filename
    if not _intact(pack, file):
        if path.exists():
            raise LabError(_("The pack {pack} is damaged. Run `react-lab fetch {pack}`.", pack=pack))
        raise LabError(_("The pack {pack} has not been downloaded. Run `react-lab fetch {pack}`.", pack=pack))
    return path


def _from_web(base: str, file: PackFile) -> Generator[bytes, None, None]:
    import requests

    url = f"{base.rstrip('/')}/{quote(file.source)}"
    # A mirror's URL may hold a password, so no message repeats it.
    our_source = "GitHub" if base == GITHUB else N_("the mirror")
    try:
        with requests.get(url, stream=True, timeout=_TIMEOUT_SECONDS) as response:
            if response.status_code != 200:
                raise Outage(
                    _(
                        "Asked for {file}, {our_source} answered HTTP {status}. {our_cure}",
                        file=file.name,
                        our_source=our_source,
                        status=response.status_code,
                        our_cure=_CURE,
                    )
                )
            yield from response.iter_content(_CHUNK)
    except (requests.RequestException, ValueError) as error:
        raise Outage(
            _(
                "Could not get {file} from {our_source} ({error}). {our_cure}",
                file=file.name,
                our_source=our_source,
                error=type(error).__name__,
                our_cure=_CURE,
            )
        ) from error


def _from_folder(base: str, file: PackFile) -> Generator[bytes, None, None]:
    path = Path(base).expanduser() / file.source
    if not path.is_file():
        raise LabError(
            _("The mirror has no file {path}. Correct REACT_LAB_MIRROR, or unset it to use GitHub.", path=path)
        )
    with path.open("rb") as content:
        while chunk := content.read(_CHUNK):
            yield chunk


def _download(file: PackFile, target: Path) -> Generator[int, None, None]:
    """Yields the size of each piece as it arrives."""
    base = os.environ.get("REACT_LAB_MIRROR") or GITHUB
    read = _from_web if base.lower().startswith(("http://", "https://")) else _from_folder
    digest = hashlib.sha256()
    with closing(read(base, file)) as chunks, target.open("wb") as output:
        for chunk in chunks:
            if output.tell() + len(chunk) > file.bytes:
                raise LabError(
                    _(
                        "The download of {file} is larger than its {n:,} bytes. {our_cure}",
                        file=file.name,
                        n=file.bytes,
                        our_cure=_CURE,
                    )
                )
            digest.update(chunk)
            output.write(chunk)
            yield len(chunk)
    if digest.hexdigest() != file.sha256:
        raise LabError(
            _("The download of {file} does not match its checksum. {our_cure}", file=file.name, our_cure=_CURE)
        )


def fetch(name: str, watcher: Watcher = SILENT) -> None:
    """Download whatever is missing or damaged. No file is kept unless all of them arrive whole."""
    pack = pack_named(name)
    wanted = [file for file in pack.files if not _intact(name, file)]
    received = pack.size - sum(file.bytes for file in wanted)
    with ExitStack() as unfinished:
        for file in wanted:
            watcher.check()
            watcher.on_note(_("Downloading {file}", file=file.name), received / pack.size)
            target = unfinished.enter_context(atomically(make_folder(_folder(name)) / file.name))
            for size in unfinished.enter_context(closing(_download(file, target))):
                watcher.check()
                received += size
                watcher.on_note(_("Downloading {file}", file=file.name), received / pack.size)
