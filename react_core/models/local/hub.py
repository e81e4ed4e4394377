"""Gets a pinned checkpoint from Hugging Face, or finds it in that client's cache."""

import hashlib
import os
from pathlib import Path

from react_core.common.errors import Outage
from react_core.common.language import _
from react_core.common.progress import Watcher
from react_core.trace import Record

_PIECE_BYTES = 1 << 18


class HubFile(Record):
    name: str
    size: int
    sha256: str


class KnownModel(Record):
    short_name: str
    repository: str
    commit: str
    files: tuple[HubFile, ...]
    scores: str = ""
    """One line for the picker: its memory, and how it does."""

    @property
    def download_bytes(self) -> int:
        return sum(file.size for file in self.files)


def size_in_words(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def _is_whole(path: Path, file: HubFile) -> bool:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == file.sha256


def cached_checkpoint(model: KnownModel, watcher: Watcher) -> Path | None:
    """The copy that another program has downloaded, if it is whole."""
    from huggingface_hub import try_to_load_from_cache

    found = [try_to_load_from_cache(model.repository, file.name, revision=model.commit) for file in model.files]
    paths = [Path(path) for path in found if isinstance(path, str)]
    if len(paths) < len(found):
        return None
    watcher.on_note(_("Checking the copy in the Hugging Face cache"))
    return paths[0].parent if all(map(_is_whole, paths, model.files)) else None


def downloaded_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.glob("*"))


def download(model: KnownModel, folder: Path, watcher: Watcher) -> Path:
    """Goes on from what the folder holds. The client's own `hf_hub_download` would start again after a restart."""
    import httpx2
    from huggingface_hub import constants, hf_hub_url
    from huggingface_hub.file_download import http_get
    from huggingface_hub.utils.tqdm import tqdm

    constants.DOWNLOAD_CHUNK_SIZE = _PIECE_BYTES  # Its own 10 MB would keep Cancel waiting on a slow network.
    endpoint = os.environ.get("HF_ENDPOINT", "").rstrip("/") or None
    note = _("Downloading {repository} ({size})", repository=model.repository, size=size_in_words(model.download_bytes))

    class Reporter(tqdm):
        def __init__(self, **settings: object) -> None:
            super().__init__(disable=True)  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            watcher.check()
            watcher.on_note(note, min((downloaded_bytes(folder) + (n or 0)) / model.download_bytes, 1))

    for file in model.files:
        path = folder / file.name
        url = hf_hub_url(model.repository, file.name, revision=model.commit, endpoint=endpoint)
        try:
            with path.open("ab") as target:
                if target.tell() < file.size:
                    http_get(url, target, resume_size=target.tell(), tqdm_class=Reporter)
        except (httpx2.HTTPError, UnicodeDecodeError) as error:  # The second from an error page in another encoding.
            cause = (
                f"HTTP {answer.status_code}" if (answer := getattr(error, "response", None)) else type(error).__name__
            )
            raise Outage(
                _(
                    "Cannot download {url} ({cause}). Check the network and try again, or set HF_ENDPOINT to a "
                    "mirror. What has arrived is kept.",
                    url=url,
                    cause=cause,
                )
            ) from error
        if not _is_whole(path, file):
            path.unlink()
            raise Outage(
                _(
                    "The downloaded {name} has the wrong checksum, so it was thrown away. Check that the network "
                    "does not ask you to sign in, and try again.",
                    name=file.name,
                )
            )
    return folder
