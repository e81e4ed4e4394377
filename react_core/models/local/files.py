"""Names local models, and gets one ready to run."""

import hashlib
import importlib.util
import shutil
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from react_core.common.errors import LabError, Outage, one_line
from react_core.common.language import _
from react_core.common.paths import DATA, atomically, home, make_folder
from react_core.common.progress import SILENT, Watcher
from react_core.models.local import hub, layout
from react_core.models.local.hub import KnownModel, size_in_words
from react_core.trace import ModelSpec

DEFAULT_MODEL = "SmolLM3-3B"
# Measured at 0.59 of the checkpoint's size for the 1.7B model and 0.80 for the 135M.
_CONVERTED_SHARE = 0.85


class ModelMissing(Outage):
    """The model has to be downloaded first, and only the user may start that."""

    def __init__(self, name: str) -> None:
        self.name = name
        option = "" if name == DEFAULT_MODEL else f" --model {name}"  # not translated
        super().__init__(
            _(
                "The local model {name} needs a one-time download of {size}. Run `react-lab fetch "
                "local-model{option}`, or use the download button in the app.",
                name=name,
                size=size_in_words(known_models()[name].download_bytes),
                option=option,
            )
        )


@cache
def known_models() -> dict[str, KnownModel]:
    entries = tomllib.loads((DATA / "local_models.toml").read_text(encoding="utf-8"))
    return {name: KnownModel.model_validate(entry) for name, entry in entries.items()}


def canonical_name(name: str) -> str:
    """A known model's full name, or a folder's absolute path."""
    for known, model in known_models().items():
        if name.strip().lower() in (known.lower(), model.repository.lower(), model.short_name.lower()):
            return known
    try:
        if name.strip() and (folder := Path(name).expanduser()).is_dir():
            return str(folder.resolve())
    except (OSError, RuntimeError):
        pass  # Not a possible path: too long, or in the home of a user who does not exist.
    raise LabError(
        _(
            "There is no local model or folder called {name!r}. Choose {names}, or a folder with a "
            "Llama-family checkpoint.",
            name=one_line(name, 100),
            names=", ".join(known_models()),
        )
    )


def check_runtime() -> None:
    if importlib.util.find_spec("onnxruntime") is None:
        raise Outage(
            _(
                "The local model cannot run here: ONNX Runtime has no build for Python 3.15, Intel Macs or "
                "macOS 13. The recorded runs still work. For others, use an API key, Ollama or llama.cpp."
            )
        )


def is_prepared(name: str) -> bool:
    """Whether it is converted, so that `prepare` has nothing to do."""
    return layout.is_converted(_converted_folder(canonical_name(name)))


def is_ready(name: str) -> bool:
    """Whether the model can run without a download. Raises LabError for a name that is no model."""
    name = canonical_name(name)
    if is_prepared(name) or name not in known_models():
        return True
    return hub.downloaded_bytes(_kept_folder(name)) >= known_models()[name].download_bytes


def needs_download(model: ModelSpec) -> bool:
    return model.backend == "local" and model.name in known_models() and not is_ready(model.name)


def prepare(name: str, watcher: Watcher = SILENT) -> Path:
    """Downloads and converts the model, unless that is done. Returns the converted model's folder."""
    check_runtime()
    name = canonical_name(name)
    target = _converted_folder(name)
    if layout.is_converted(target):
        return target
    with _alone_in(make_folder(target.parent), watcher):
        if not layout.is_converted(target):
            # With the lock held, these can only be what a killed process or a deleted file left behind.
            for leftover in (*target.parent.glob(".partial-*"), target):
                shutil.rmtree(leftover, ignore_errors=True)
            with atomically(target) as draft, _checkpoint(name, draft.parent, watcher) as checkpoint:
                _convert(checkpoint, draft, watcher)
    return target


def _kept_folder(name: str) -> Path:
    return home() / "models" / "checkpoints" / name


def checkpoint_of(name: str, watcher: Watcher = SILENT) -> Path:
    """The model with its own weights, to train on. One that has to be downloaded is kept."""
    if (model := known_models().get(name)) is None:
        layout.check_checkpoint(Path(name))
        return Path(name)
    if cached := hub.cached_checkpoint(model, watcher):
        return cached
    folder = make_folder(_kept_folder(name))
    with _alone_in(home() / "models", watcher):
        _need_space(folder, model.download_bytes - hub.downloaded_bytes(folder))
        return hub.download(model, folder, watcher)


def _converted_folder(name: str) -> Path:
    if name in known_models():
        return home() / "models" / name
    folder = Path(name)
    if layout.is_converted(folder):
        return folder
    layout.check_checkpoint(folder)
    # A checkpoint that is trained further in place must not run as its old self.
    files = (folder / layout.CONFIG_FILE, folder / layout.TOKENIZER_FILE, *layout.weight_files(folder))
    stamp = repr([(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files])
    return home() / "models" / f"{folder.name[:40]}-{hashlib.sha256(stamp.encode()).hexdigest()[:12]}"


@contextmanager
def _alone_in(folder: Path, watcher: Watcher) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(folder / ".lock")
    while True:
        watcher.check()
        try:
            lock.acquire(timeout=0.25)
            break
        except Timeout:
            watcher.on_note(_("Waiting for another model download to finish"))
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _checkpoint(name: str, scratch: Path, watcher: Watcher) -> Iterator[Path]:
    model = known_models().get(name)
    if model is None:
        _need_space(scratch, _CONVERTED_SHARE * sum(file.stat().st_size for file in layout.weight_files(Path(name))))
        yield Path(name)
    elif cached := hub.cached_checkpoint(model, watcher):
        _need_space(scratch, _CONVERTED_SHARE * model.download_bytes)
        yield cached
    else:
        kept = _kept_folder(name)
        folder = kept if kept.is_dir() else make_folder(home() / "models" / f".download-{name}")
        _need_space(scratch, (1 + _CONVERTED_SHARE) * model.download_bytes - hub.downloaded_bytes(folder))
        yield hub.download(model, folder, watcher)
        if folder != kept:
            shutil.rmtree(folder)


def _need_space(folder: Path, size: float) -> None:
    free = shutil.disk_usage(folder).free
    if free < size:
        raise LabError(
            _(
                "Preparing the model needs {size} of disk space, and {home} has {free} free. Make room, or "
                "set REACT_LAB_HOME to a folder on another disk.",
                size=size_in_words(size),
                home=home(),
                free=size_in_words(free),
            )
        )


def _convert(checkpoint: Path, target: Path, watcher: Watcher) -> None:
    from safetensors import SafetensorError

    from react_core.models.local.convert import convert

    def on_layer(done: int, total: int) -> None:
        watcher.check()
        watcher.on_note(_("Converting the model to 8 bits"), done / total)

    target.mkdir()
    try:
        convert(checkpoint, target, on_layer)
    except KeyError as error:
        raise layout.unsupported(checkpoint, _("its weights lack {error}", error=error)) from error
    except (SafetensorError, TypeError, ValueError) as error:
        raise layout.unsupported(
            checkpoint, _("its weights cannot be read ({error})", error=one_line(error, 100))
        ) from error
    for name in (layout.CONFIG_FILE, layout.TOKENIZER_FILE):
        shutil.copyfile(checkpoint / name, target / name)
