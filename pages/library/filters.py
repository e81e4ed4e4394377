"""The Library's search box and filters."""

from dataclasses import replace

import streamlit as st

from pages.components.address import choice, choices, parameter, parameters, replace_address, text_box
from react_core.common.language import N_, _
from react_core.importers.draft import UNKNOWN_MODEL
from react_core.records.filters import RunFilter, metadata_title
from react_core.records.set_revisions import LabelSet
from react_core.services.lab import Lab
from react_core.services.runs.metadata import metadata_values
from react_core.services.runs.queries import count_by
from react_core.styles.catalog import style_title

FILTERS = ("batch", "find", "style", "model", "outcome", "label", "where")
_CAPTIONS = {
    "style": (N_("Style"), N_("Any style")),
    "model": (N_("Model"), N_("Any model")),
    "outcome": (N_("Outcome"), N_("Any outcome")),
    "label": (N_("Label"), N_("Any label")),
    "where": (N_("Metadata"), N_("Any metadata")),
}
_CLEARS = ("page",)
_OUTCOMES = {"right": N_("Right"), "wrong": N_("Wrong"), "unscored": N_("Unscored"), "open": N_("In progress")}
# A batch's name never starts with a space, and a label's id never holds a bracket.
_NO_BATCH, _NO_LABEL = " none", "(none)"


def _batch_picker(sizes: dict[str | None, int]) -> list[str | None]:
    options = {"": _("All batches ({n:,})", n=sum(sizes.values()))}
    options |= {name: f"{name} ({sizes[name]:,})" for name in sorted(filter(None, sizes), key=str.casefold)}
    options |= {_NO_BATCH: _("In no batch ({n:,})", n=sizes[None])} if None in sizes else {}
    if parameter("batch") not in options:
        st.toast(_("That batch is not in this lab, so all of them are shown."))
        replace_address(batch=None)
    batch = choice(_("Batch"), "batch", options, clears=_CLEARS, label_visibility="collapsed")
    return [None] if batch == _NO_BATCH else [batch] if batch else []


def _metadata_options(lab: Lab, only: RunFilter) -> dict[str, str]:
    """A link may ask for a value that is not on offer, such as an id."""
    counts = metadata_values(lab, only)
    options = {f"{key}={value}": f"{metadata_title(key, value)} ({runs:,})" for (key, value), runs in counts.items()}
    return options | {each: each.replace("=", ": ", 1) for each in parameters("where") if each not in options}


def run_filter(lab: Lab, seen: RunFilter, label_set: LabelSet) -> RunFilter:
    """Narrows `seen`, which says whose labels count. A participant is offered none."""
    counts = count_by(lab, seen, "batch", "style", "model", "label")
    sizes: dict[str | None, int] = {}
    for (name, *_unused), count in counts.items():
        sizes[name] = sizes.get(name, 0) + count
    styles, models, labels = (sorted({key[place] for key in counts if key[place]}) for place in (1, 2, 3))
    # A link may ask for a label that only others have given.
    labels += [name for name in parameters("label") if name in label_set.known and name not in labels]
    first, second = st.columns([1, 3])
    with first:
        batch = _batch_picker(sizes)
    with second:
        hint = _("Search questions, thoughts, actions, observations, messages and notes")
        text = text_box(_("Search"), "find", _CLEARS, placeholder=hint, icon=":material/search:", max_chars=300)
    offered = {
        "style": {name: style_title(name) for name in styles},
        "model": {name: _(name) if name == UNKNOWN_MODEL else name for name in models},
        "outcome": {name: _(title) for name, title in _OUTCOMES.items()},
    }
    if lab.role == "owner":
        offered["label"] = {name: label_set.mode(name).shown_title for name in labels} | {
            _NO_LABEL: _("No settled label")
        }
    if metadata := _metadata_options(lab, replace(seen, batch=batch)):
        offered["where"] = metadata
    chosen: dict[str, list[str]] = {}
    for column, (name, options) in zip(st.columns(len(offered)), offered.items(), strict=True):
        with column:
            caption, hint = map(_, _CAPTIONS[name])
            chosen[name] = choices(
                caption, name, options, clears=_CLEARS, placeholder=hint, label_visibility="collapsed"
            )
    return replace(
        seen,
        batch=batch,
        text=text,
        style=chosen["style"],
        model=chosen["model"],
        outcome=chosen["outcome"],
        label=[None if name == _NO_LABEL else name for name in chosen.get("label", ())],
        metadata=[each.partition("=")[::2] for each in chosen.get("where", ())],
    )
