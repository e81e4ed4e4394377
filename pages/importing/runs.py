"""Runs from a file, from pasted text or from a pack."""

from functools import partial

import streamlit as st

from pages.components.downloads import job_progress
from pages.components.links import LABEL, LIBRARY
from pages.components.session import literal, reported
from pages.components.tally import tally
from pages.components.trace.reader import show_trace
from pages.importing.upload import Upload, import_button, pasted, previewed, show_outcome, show_problems, uploaded
from react_core.common.language import _, pgettext
from react_core.files.packs import packs
from react_core.importers.native import OWN_EXPORT
from react_core.importers.registry import format_titles
from react_core.models.local.hub import size_in_words
from react_core.services.lab import Lab
from react_core.services.runs.queries import batch_names
from react_core.services.transfer.downloads import download_key, start_download
from react_core.services.transfer.importing import default_batch_name, preview_runs
from react_core.styles.catalog import style_title
from react_core.trace import Run

_SHAPE = "Question: …\nThought 1: …\nAction 1: Search[…]\nObservation 1: …"


def _links(batch: str | None) -> None:
    with st.container(horizontal=True):
        LIBRARY.link(_("See the runs"), {"batch": batch or None}, icon="list")
        LABEL.link(_("Label them"), {"batch": batch or None}, icon="label")


def _preview(lab: Lab, upload: Upload) -> tuple[list[Run], str]:
    all_trials = bool(st.session_state.get(f"trials:{upload.id}"))
    found = previewed(lab, upload, partial(preview_runs, all_trials=all_trials), all_trials)
    styles = _(", ").join(style_title(name) for name in found.styles)
    st.markdown(tally(found.outcomes))
    labels = [_("Label revisions: {n:,}.", n=found.labels)] if found.labels else []
    st.caption(
        "  \n".join(
            map(
                literal,
                [_("Format: {format}. Styles: {styles}.", format=found.format, styles=styles), *labels, *found.notes],
            )
        )
    )
    show_problems(found.problems)
    if found.later_trials or all_trials:
        st.checkbox(_("Make a batch of each trial"), key=f"trials:{upload.id}")
    default = default_batch_name(upload.name)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = _("With no name, our own export keeps its batches, and any other file is named after itself.")
        unnamed = _("As in the file") if OWN_EXPORT in found.formats else default
        name = " ".join(st.text_input(_("Batch name"), placeholder=unnamed, help=hint).split())
        with reported():
            import_button(lab, "runs", upload, name or None, all_trials=all_trials)
    return found.first, name or default


def runs_from(lab: Lab, *, paste: bool) -> None:
    left, right = st.columns([2, 3], gap="large")
    first, batch = list[Run](), ""
    with left:
        if paste:
            upload = pasted(st.text_area(_("A trace, or several"), height=260, placeholder=_SHAPE))
            if upload is None:
                st.button(_("Preview"), type="primary")
        else:
            upload = uploaded("runs", _("A file of runs"))
        if upload is None:
            formats = _(", ").join(map(_, format_titles()))
            st.caption(
                _("The format is detected: {formats}. Nothing is saved before you have seen it.", formats=formats)
            )
        else:
            with reported():
                first, batch = _preview(lab, upload)
        if show_outcome(lab, "runs", upload):
            _links(batch if batch in batch_names(lab) else None)
    if first:
        with right:
            captions = [_("Run {n}", n=number) for number in range(1, len(first) + 1)]
            shown = st.segmented_control(_("Preview"), captions, default=captions[0], required=True)
            show_trace(first[captions.index(shown or captions[0])], "trace-preview")


def runs_packs(lab: Lab) -> None:
    st.caption(_("Other researchers' runs, fetched once from GitHub and checksummed. Each pack becomes a batch."))
    batches = batch_names(lab)
    for pack in (pack for pack in packs().values() if pack.kind == "runs"):
        with st.container(border=True, width=860):
            st.markdown(f"**{literal(_(pack.title))}**")
            st.caption(literal(_("By {credit}. Licence: {licence}.", credit=_(pack.credit), licence=_(pack.licence))))
            if job_progress(lab, download_key(pack.name)):
                continue
            is_here = pack.name in batches
            size = size_in_words(max(pack.size + sum(packs()[name].size for name in pack.needs), 1e6))
            with st.container(horizontal=True, vertical_alignment="center"):
                # A download that was cancelled leaves a part of the batch, so the button stays.
                caption = _("Add what is missing") if is_here else pgettext("pack", "Download {size}", size=size)
                if st.button(caption, key=f"pack:{pack.name}", icon=":material/download:"):
                    start_download(lab, pack.name)
                    st.rerun()
                if is_here:
                    _links(pack.name)
