"""The datasets on offer: the built-in ones, which are built on first use, and any others in the user's folder."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from react_core.common.errors import LabError, one_line
from react_core.common.language import N_, _, english
from react_core.common.paths import DATA, make_folder
from react_core.datasets import readers
from react_core.datasets.dataset import (
    FORMAT_VERSION,
    Dataset,
    dataset_file,
    dataset_folder,
    is_dataset_name,
    read_dataset,
    write_dataset,
)
from react_core.files.packs import is_fetched, pack_file, pack_named
from react_core.tasks.catalog import TASKS, Task
from react_core.tasks.plugins import shipped_questions_of
from react_core.trace import stable_id

__all__ = ["BUILT_IN", "Dataset", "DatasetInfo", "datasets", "open_dataset", "write_dataset"]  # not translated

STARTER = DATA / "starter"


@dataclass(frozen=True)
class DatasetInfo:
    name: str
    title: str
    task: str
    credit: str
    ready: bool
    """False until its pack has been fetched."""
    pack: str | None


@dataclass(frozen=True)
class _Recipe:
    title: str
    task: str
    read: Callable[..., readers.Contents]
    pack: str | None = None
    shipped: tuple[str | Path, ...] = ()
    """Its files, from the starter set's folder."""
    sampled_first: int | None = None

    @property
    def credit(self) -> str:
        if self.pack is None:
            return english("Model-written for ReAct Lab (MIT)")
        pack = pack_named(self.pack)
        return f"{pack.credit} ({pack.licence})"

    def files(self) -> list[Path]:
        if self.pack is None:
            return [STARTER / name for name in self.shipped]
        return [pack_file(self.pack, file.name) for file in pack_named(self.pack).files]

    def fingerprint(self) -> str:
        if self.pack is None:
            return stable_id(FORMAT_VERSION, *(hashlib.sha256(file.read_bytes()).hexdigest() for file in self.files()))
        return stable_id(FORMAT_VERSION, *(file.sha256 for file in pack_named(self.pack).files))


def _plugin_recipe(task: Task) -> _Recipe:
    """The plugin is imported only to build the dataset. Its files serve as the fingerprint."""
    module = Path(__file__).parents[1].joinpath("envs", *str(task.plugin).split(".")).with_suffix(".py")
    files = (module, *sorted((DATA / task.name).glob("*.*")))
    return _Recipe(task.dataset, task.name, lambda *_unused: (shipped_questions_of(task.name), ()), shipped=files)


BUILT_IN = {
    "starter": _Recipe(
        N_("Starter questions"), "qa", readers.read_starter, shipped=("questions.jsonl", "articles.jsonl")
    ),
    "starter-claims": _Recipe(
        N_("Starter claims"), "claim", readers.read_starter, shipped=("claims.jsonl", "articles.jsonl")
    ),
    "starter-zh": _Recipe(
        N_("Chinese starter"), "qa", readers.read_starter, shipped=("zh/questions.jsonl", "zh/articles.jsonl")
    ),
    "hotpotqa": _Recipe("HotpotQA", "qa", readers.read_hotpotqa, pack="hotpotqa"),
    # The authors drew FEVER's sample with HotpotQA's 7,405 numbers.
    "fever": _Recipe("FEVER", "claim", readers.read_fever, pack="fever", sampled_first=7405),
    "hotpotqa-offline": _Recipe(N_("HotpotQA offline"), "qa", readers.read_hotpotqa_csv, pack="hotpotqa-offline"),
    "toolbox": _Recipe(
        N_("Toolbox"), "toolbox", readers.read_toolbox, shipped=(DATA / "toolbox/tasks.toml", "articles.jsonl")
    ),
    **{task.name: _plugin_recipe(task) for task in TASKS.values() if task.dataset},
}


def _already_built(name: str) -> Dataset | None:
    try:
        dataset = read_dataset(dataset_file(name))
    except LabError:
        return None
    return dataset if dataset.about.source == BUILT_IN[name].fingerprint() else None


def _build(name: str) -> Dataset:
    from filelock import FileLock

    recipe = BUILT_IN[name]
    files = recipe.files()
    with FileLock(make_folder(dataset_folder()) / f".{name}.lock"):
        return _already_built(name) or write_dataset(
            name,
            recipe.task,
            recipe.credit,
            *recipe.read(*files),
            source=recipe.fingerprint(),
            sampled_first=recipe.sampled_first,
        )


def own_datasets() -> list[Dataset]:
    """Those that the user imported, folders of documents included."""
    found = []
    for file in sorted(dataset_folder().glob("*.sqlite")):
        if file.stem not in BUILT_IN and is_dataset_name(file.stem):
            # One bad file must not hide the others. Opening it by name says what is wrong.
            with suppress(LabError):
                found.append(read_dataset(file))
    return found


def datasets() -> list[DatasetInfo]:
    """Builds and downloads nothing."""
    found = []
    for name, recipe in BUILT_IN.items():
        ready = recipe.pack is None or _already_built(name) is not None or is_fetched(recipe.pack)
        found.append(DatasetInfo(name, recipe.title, recipe.task, recipe.credit, ready, recipe.pack))
    own = (each for each in own_datasets() if len(each))
    return found + [DatasetInfo(each.name, each.name, each.task, each.about.credit, True, None) for each in own]


def open_dataset(name: str) -> Dataset:
    if name in BUILT_IN:
        return _already_built(name) or _build(name)
    if is_dataset_name(name) and dataset_file(name).is_file():
        return read_dataset(dataset_file(name))
    names = ", ".join(info.name for info in datasets())
    raise LabError(_("There is no dataset {name!r}. Choose from: {names}.", name=one_line(name, 70), names=names))
