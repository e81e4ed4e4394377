"""What runs can be filtered and grouped by, beyond our own columns."""

from collections.abc import Iterable
from dataclasses import replace

from react_core.common.errors import LabError, one_line
from react_core.common.language import _
from react_core.common.plain_values import value_order
from react_core.records.filters import Metadata, RunFilter
from react_core.services.lab import Lab
from react_core.services.runs.queries import allowed
from react_core.store import listing

MOST_VALUES = 100
"""A key with more is an id, which the search finds."""


def metadata_keys(lab: Lab, only: RunFilter, most: int = MOST_VALUES) -> list[str]:
    """The keys that tell some of these runs apart, into at most so many groups. The outermost come first."""
    found = listing.metadata_keys(lab.db, allowed(lab, only))
    return sorted((key for key, values in found.items() if 1 < values <= most), key=lambda key: key.count("."))


def metadata_values(lab: Lab, only: RunFilter) -> dict[tuple[str, str], int]:
    """For those keys: how many of the runs have each value."""
    found = listing.metadata_values(lab.db, allowed(lab, only), keys) if (keys := metadata_keys(lab, only)) else []
    found.sort(key=lambda row: (keys.index(row[0]), value_order(row[1])))
    return {(key, value): runs for key, value, runs in found}


def _values_of(lab: Lab, only: RunFilter, key: str) -> int:
    if key not in (known := listing.metadata_keys(lab.db, allowed(lab, only))):
        cure = (
            _("Choose from: {names}.", names=one_line(", ".join(known), 300))
            if known
            else _("Only imported runs have metadata.")
        )
        raise LabError(_("No run here has the metadata key {key!r}. {our_cure}", key=one_line(key, 80), our_cure=cure))
    return known[key]


def check_grouping(lab: Lab, only: RunFilter, key: str) -> None:
    if (values := _values_of(lab, only, key)) > MOST_VALUES:
        raise LabError(
            _(
                "{key!r} has {values:,} values. Group by a key with at most {most_values}.",
                key=one_line(key),
                values=values,
                most_values=MOST_VALUES,
            )
        )


def conditions_in(lab: Lab, only: RunFilter, texts: Iterable[str]) -> Metadata:
    """Reads each KEY=VALUE. Raises LabError where they leave none of the runs, which is most often a slip."""
    conditions, only = [], allowed(lab, only)
    for text in texts:
        key, _unused, value = text.partition("=")
        if not value:
            raise LabError(_("{text!r} is no filter. Write KEY=VALUE, such as region=north.", text=one_line(text, 80)))
        found = sorted((each for _key, each, _runs in listing.metadata_values(lab.db, only, [key])), key=value_order)
        if value not in found:
            _values_of(lab, only, key)
            raise LabError(
                _(
                    "No run here has {text!r}. Choose from: {names}.",
                    text=one_line(text, 80),
                    names=one_line(", ".join(found), 200),
                )
            )
        conditions.append((key, value))
    if conditions and not listing.count_runs(lab.db, replace(only, metadata=conditions)):
        raise LabError(_("No run here passes all of these filters. Leave one out."))
    return tuple(conditions)
