"""Which runs a page's figures are about, and the report on them."""

from collections.abc import Iterable, Mapping

import streamlit as st

from pages.components.address import choice, parameter, parameters, replace_address
from react_core.common.language import _
from react_core.records.filters import RunFilter
from react_core.records.studies import Study, study_title
from react_core.services.lab import Lab
from react_core.services.labels.failure_modes import Scope, scope_named
from react_core.services.labels.model_labels import ModelLabelled
from react_core.services.labels.studies import progress, studies
from react_core.services.reports.report import WRITERS, build_report
from react_core.services.runs.queries import batch_names, count_by
from react_core.services.workshop.access import in_workshop
from react_core.services.workshop.limits import reveal_study, revealed_studies


def _study_options(names: Iterable[str]) -> dict[str, str]:
    def caption(name: str) -> str:
        is_plain = name.startswith("Study ")
        return study_title(name) if is_plain else _("Study: {name}", name=study_title(name))

    return {f"study:{name}": caption(name) for name in names}


def _default(lab: Lab, known: Mapping[str, Study], shipped: Iterable[str]) -> str | None:
    """The newest study with labels. The model-labelled runs, until the lab has a label of its own."""
    for name, study in known.items():
        if any(each.labelled for each in progress(lab, study).values()):
            return f"study:{name}"
    first = next(iter(shipped), None)
    return None if first and any(how for (how,) in count_by(lab, RunFilter(), "settled")) else first


def scope_picker(lab: Lab, clears: tuple[str, ...], shipped: Iterable[ModelLabelled] = ()) -> Scope:
    """In the address, `of` is `all`, `study:NAME`, `batch:NAME`, or `model:NAME` for one of `shipped`."""
    known = dict(reversed(studies(lab).items()))
    sets = {f"model:{each.name}": Scope(model_labelled=each) for each in shipped}
    options = {"all": _("All runs")} | _study_options(known) | {name: scope.title for name, scope in sets.items()}
    options |= {f"batch:{name}": _("Batch: {name}", name=name) for name in batch_names(lab)}
    if lab.role != "owner":
        known = {name: known[name] for name in revealed_studies(lab) if name in known}
        options = _study_options(known) or options
    if parameters("of") and parameter("of") not in options:
        st.warning(_("That study or batch is not in this lab."))
    default = None if parameter("of") in options else _default(lab, known, sets)
    chosen = choice(_("Runs"), "of", options, default=default, clears=clears, label_visibility="collapsed", width=320)
    replace_address(of=chosen)
    kind, _unused, name = chosen.partition(":")
    return sets.get(chosen) or scope_named(lab, [name] if kind == "batch" else (), name if kind == "study" else None)


def reveal_switch(lab: Lab, scope: Scope) -> None:
    if lab.role == "owner" and in_workshop(lab.db) and scope.study:
        name, key = scope.study.name, "reveal study"  # not translated
        st.session_state[key] = name in revealed_studies(lab)
        st.toggle(
            _("Reveal to the room"),
            key=key,
            on_change=lambda: reveal_study(lab, name, shown=st.session_state[key]),
            help=_("Participants get this page, for this study alone."),
        )


def report_button(lab: Lab, scope: Scope) -> None:
    if lab.role == "owner":
        st.download_button(
            _("Report"),
            lambda: WRITERS["html"](build_report(lab, scope)),
            "react-lab-report.html",
            "text/html",
            help=_("Scores, failure modes and agreement, as one HTML file"),
            on_click="ignore",
            icon=":material/download:",
        )
