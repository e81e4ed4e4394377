"""Where shipped files are read from, and where the user's files are written."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from react_core.common.errors import LabError
from react_core.common.language import _

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the top-level folders inside the package; a checkout has them beside it.
SHIPPED = _PACKAGE / "bundle" if (_PACKAGE / "bundle" / "app.py").exists() else _PACKAGE.parent
DATA = SHIPPED / "data"
PROMPTS = SHIPPED / "prompts"


def home() -> Path:
    chosen = os.environ.get("REACT_LAB_HOME")
    return Path(chosen).expanduser().absolute() if chosen else user_data_path("react-lab", appauthor=False)


def make_folder(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LabError(
            _(
                "Cannot create {folder}: {cause}. Set REACT_LAB_HOME to a folder that you can write to.",
                folder=folder,
                cause=error.strerror,
            )
        ) from error
    return folder


@contextmanager
def atomically(target: Path) -> Iterator[Path]:
    """Yields a path to write a file or folder at. It takes the place of `target` only once it is whole."""
    if not target.parent.is_dir():
        raise LabError(
            _("The folder {folder} does not exist. Create it, or choose another place.", folder=target.parent)
        )
    scratch = Path(tempfile.mkdtemp(prefix=".partial-", dir=target.parent))
    try:
        yield scratch / target.name
        (scratch / target.name).replace(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
