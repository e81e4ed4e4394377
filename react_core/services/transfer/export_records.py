"""What a report rests on besides runs and labels, as an export carries it."""

from collections.abc import Sequence

from pydantic import Field

from react_core.common.language import N_
from react_core.diagnosis.effects import BatchEffects
from react_core.diagnosis.records import Diagnosis
from react_core.records.filters import RunFilter
from react_core.records.label_set import Mode, modes, shipped_modes
from react_core.records.studies import Member, Study
from react_core.services.batches.prices import TYPED_PRICES, Price
from react_core.services.diagnosis.batch_repairs import EFFECTS
from react_core.services.lab import Lab
from react_core.store.listing import count_by
from react_core.store.studies import STUDIES, members
from react_core.trace import Record


class DrawnStudy(Record):
    study: Study
    members: tuple[Member, ...]


class Records(Record):
    diagnoses: tuple[Diagnosis, ...] = ()
    """Of the run that they stand on. The rest stands on an export's first line."""
    label_definitions: tuple[Mode, ...] = ()
    studies: tuple[DrawnStudy, ...] = ()
    prices: dict[str, Price] = Field(default_factory=dict)
    repairs: dict[str, BatchEffects] = Field(default_factory=dict)
    """By batch."""


def meaning(mode: Mode) -> tuple[object, ...]:
    """Keys and colours are each lab's own affair."""
    return mode.title, mode.definition, mode.fits, mode.paper


def own_modes() -> dict[str, Mode]:
    """Those that labels.toml adds or changes."""
    shipped = {name: meaning(mode) for name, mode in shipped_modes().items()}
    return {name: mode for name, mode in modes().items() if meaning(mode) != shipped.get(name)}


def shared_records(lab: Lab, batches: Sequence[str]) -> Records:
    """For these batches, or for all. A study travels only with all of its batches, since a part of it would mislead."""
    lab.require_owner(N_("export studies"))
    studies = [each for each in STUDIES.all(lab.db).values() if not batches or set(each.batches) <= set(batches)]
    models = count_by(lab.db, RunFilter(batch=batches), "model")
    return Records(
        label_definitions=tuple(own_modes().values()),
        studies=tuple(DrawnStudy(study=each, members=tuple(members(lab.db, each.name))) for each in studies),
        prices={name: price for name, price in TYPED_PRICES.all(lab.db).items() if (name,) in models},
        repairs={name: each for name, each in EFFECTS.all(lab.db).items() if not batches or name in batches},
    )
