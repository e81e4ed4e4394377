"""Each area of the source has its own catalogue."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def _below(folder: str, names: str) -> list[str]:
    return [f"{folder}/{name}" for name in names.split()]


# A file belongs to the area with the longest start of its path.
AREAS = {
    "base": [
        "app.py",
        "data/",
        *_below("pages", "navigation/ server/ step/"),
        *_below("pages/components", "shared/ language/ history/ chart/ width/ address links session captions"),
        *_below("pages/components", "modules mount"),
        *_below("react_core", "common/ services/jobs services/lab. services/changes"),
    ],
    "classroom": [
        *_below("pages", "room/ lessons/ navigation/admission navigation/alerts navigation/join_screen"),
        *_below("pages/components", "follow/ vote/ watch/ run_view/ label_queue/ trace/"),
        "pages/components/",
        *_below("react_core", "lessons/ services/workshop/ services/lessons/ records/room"),
    ],
    "labelling": [
        *_below("pages", "label/ failure_modes/ agreement/ diagnose/"),
        *_below("pages/components", "diagnosis_grid/ note_board/ annotator_ hidden_ judge_ label_ review_ scope_"),
        *_below("pages/components", "study_ chart/confusion"),
        *_below("react_core", "analysis/ diagnosis/ records/ services/labels/ services/diagnosis/"),
    ],
    "running": [
        "data/prices",
        *_below("pages", "compare/ experiments/"),
        *_below("react_core", "models/ styles/ tasks/ scoring/ loop forks trace services/"),
    ],
    "transfer": [
        *_below("pages", "importing/ library/ components/tally"),
        *_below("react_core", "importers/ services/transfer/"),
        "react_core/",
    ],
}
# The command line and the Python API are English. Migrations are history.
_LEFT_OUT = ("react_core/cli/", "react_core/__", "react_core/store/migrations/", "react_core/common/notebook")


def area_of(path: str) -> str:
    starts = ((len(start), area) for area, starts in AREAS.items() for start in starts if path.startswith(start))
    return max(starts, default=(0, "base"))[1]


def source_files(area: str) -> list[str]:
    kinds = ("app.py", "pages/**/*.py", "pages/**/*.js", "react_core/**/*.py", "react_core/**/*.html")
    paths = sorted(file.relative_to(ROOT).as_posix() for kind in kinds for file in ROOT.glob(kind))
    return [path for path in paths if not path.startswith(_LEFT_OUT) and area_of(path) == area]
