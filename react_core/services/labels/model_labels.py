"""The labels that ship in data/model_labels.

They are never stored, so no queue, export or agreement can come upon them, and they hold for runs whenever those came.
"""

import tomllib
from dataclasses import dataclass
from functools import cache

from react_core.common.language import N_
from react_core.common.paths import DATA
from react_core.services.lab import Lab
from react_core.store.tallies import runs_by_stem
from react_core.trace import Record


class ModelLabel(Record):
    run: str
    """The run's id, without what an import adds to tell files apart."""
    trace: str = ""
    """For a recording, whose id says nothing of its content: a digest of what was read."""
    label: str
    step: int | None = None
    reason: str


class LabelledStratum(Record):
    style: str
    outcome: str
    population: int
    labels: tuple[ModelLabel, ...]


class ModelLabels(Record):
    title: str
    about: str
    pack: str = ""
    """The pack that brings the runs. Empty for the recordings."""
    strata: tuple[LabelledStratum, ...]


@dataclass(frozen=True)
class ModelLabelled:
    """One file's labels, on those of its runs that a lab holds."""

    name: str
    file: ModelLabels
    runs: dict[str, tuple[int, ModelLabel]]
    """By run id, with the index of its stratum."""


@cache
def shipped_labels() -> dict[str, ModelLabels]:
    """By name, with those that need no download first."""
    files = (DATA / "model_labels").glob("*.toml")
    read = {file.stem: ModelLabels.model_validate(tomllib.loads(file.read_text(encoding="utf-8"))) for file in files}
    return dict(sorted(read.items(), key=lambda item: item[1].pack))


def model_labelled(lab: Lab) -> dict[str, ModelLabelled]:
    """By name. A file with none of its runs in this lab is left out."""
    lab.require_owner(N_("see the model-labelled runs"))
    found = {}
    for name, file in shipped_labels().items():
        labels = {each.run: (place, each) for place, stratum in enumerate(file.strata) for each in stratum.labels}
        if ids := runs_by_stem(lab.db, list(labels)):
            found[name] = ModelLabelled(name, file, {run_id: labels[stem] for stem, run_id in ids.items()})
    return found
