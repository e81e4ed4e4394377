"""The Library's questions before it changes anything."""

from collections.abc import Sequence

import streamlit as st

from pages.components.address import replace_address
from pages.components.links import LABEL
from pages.components.session import literal, reported
from pages.components.study_form import study_form
from react_core.common.language import _, ngettext, pgettext
from react_core.records.filters import RunFilter
from react_core.records.studies import Loss, StudyLoss
from react_core.services.lab import Lab
from react_core.services.labels.studies import drawable, drawn_in_words
from react_core.services.runs.library import delete_batch, delete_runs, rename_batch, what_goes
from react_core.services.runs.queries import count_runs

_MADE = "library:study"


def _rename_dialog(lab: Lab, batch: str) -> None:
    with st.form("rename", border=False), reported():
        name = st.text_input(_("New name"), batch)
        if st.form_submit_button(_("Rename"), type="primary"):
            replace_address(batch=rename_batch(lab, batch, name))
            st.rerun()


def ask_to_rename(lab: Lab, batch: str) -> None:
    st.dialog(_("Rename the batch"))(_rename_dialog)(lab, batch)


def _runs(count: int) -> str:
    return ngettext("{n:,} run", "{n:,} runs", count)


def _labels(count: int) -> str:
    return ngettext("{n:,} label", "{n:,} labels", count)


def _study_dialog(lab: Lab, only: RunFilter, ticked: set[str]) -> None:
    if (study := st.session_state.get(_MADE)) is None:
        runs, among = count_runs(lab, drawable(lab, only)), count_runs(lab, only)
        if only.id:
            st.markdown(
                _("Of the {runs} that you picked. Its shares will say nothing of other runs.", runs=_runs(runs))
            )
        else:
            st.markdown(_("A random sample of the **{runs}** that this filter finds.", runs=_runs(runs)))
        if runs < among:
            st.caption(_("Left out: {n:,} that are unfinished, edited, or Standard and not asked for.", n=among - runs))
        if study := study_form(lab, lambda: only, sampled=not only.id):
            st.session_state[_MADE] = study
            ticked.clear()
            st.rerun(scope="fragment")
    else:
        st.markdown(
            literal(
                pgettext(
                    "study",
                    "{name} has {runs}. {drawn}.",
                    name=study.shown_name,
                    runs=_runs(study.sampled),
                    drawn=drawn_in_words(lab, study),
                )
            )
        )
        LABEL.link(_("Start reading"), {"study": study.name}, icon="arrow_forward", primary=True)


def ask_for_study(lab: Lab, only: RunFilter, ticked: set[str]) -> None:
    st.session_state.pop(_MADE, None)
    st.dialog(_("Start a study"), on_dismiss="rerun")(_study_dialog)(lab, only, ticked)


def _fate(loss: StudyLoss) -> str:
    study, labels = literal(loss.study.shown_name), _labels(loss.labels)
    if not loss.runs:
        return _(
            "The study **{study}** keeps its sample and its labels, and its estimates will cover only the runs that "
            "are left.",
            study=study,
        )
    if loss.runs >= loss.study.sampled:
        return _("The study **{study}** is deleted, with its {labels}.", study=study, labels=labels)
    runs = _runs(loss.study.sampled)
    return _(
        "The study **{study}** loses {n:,} of its {runs} and {labels}. "
        "Its figures will cover only the runs that are left.",
        study=study,
        n=loss.runs,
        runs=runs,
        labels=labels,
    )


def _in_words(loss: Loss, batch: str | None) -> str:
    whose = _(", ").join(
        pgettext("labels", "{n:,} by {name}", n=count, name=literal(name)) for name, count in loss.labels.items()
    )
    runs, labels = _runs(loss.runs), _labels(sum(loss.labels.values()))
    lines = [*([_("Labels: {counts}.", counts=whose)] if whose else []), *map(_fate, loss.studies)]
    if batch:
        deleted = _("This deletes {runs} of **{batch}** and {labels}.", runs=runs, batch=literal(batch), labels=labels)
    else:
        deleted = _("This deletes {runs} and {labels}.", runs=runs, labels=labels)
    return "\n- ".join([deleted, *lines])


def ask_to_delete(lab: Lab, batch: str | None = None, run_ids: Sequence[str] = ()) -> None:
    """The whole batch, or else the runs named."""
    st.dialog(_("Delete for good?"))(_delete_dialog)(lab, batch, run_ids)


def _delete_dialog(lab: Lab, batch: str | None, run_ids: Sequence[str]) -> None:
    only = RunFilter(batch=[batch], recorded=False) if batch else RunFilter(id=run_ids, recorded=False)
    loss = what_goes(lab, only)
    st.markdown(_in_words(loss, batch))
    st.caption(_("It cannot be undone. Their diagnoses go too. People's forks stay, and so do the shipped recordings."))
    with st.container(horizontal=True), reported():
        if st.button(_("Delete"), type="primary", disabled=not loss.runs):
            if batch:
                delete_batch(lab, batch)
                replace_address(batch=None)
            else:
                delete_runs(lab, only)
            st.rerun()
        if st.button(_("Keep")):
            st.rerun()
