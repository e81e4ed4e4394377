"""Questions and labels from a sheet."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from pages.components.captions import distinct
from pages.components.links import FAILURE_MODES, STEP
from pages.components.session import literal, reported
from pages.importing.judges import judge_from
from pages.importing.upload import import_button, previewed, show_outcome, show_problems, uploaded
from react_core.common.language import N_, _, pgettext
from react_core.records.labels import Label
from react_core.records.set_revisions import default_set
from react_core.records.studies import study_title
from react_core.services.lab import Lab
from react_core.services.labels.studies import studies
from react_core.services.transfer.label_merge import Cell, Conflict, LabelsFound
from react_core.services.transfer.label_sheets import import_labels, preview_labels
from react_core.services.transfer.question_sheets import default_dataset_name, preview_questions
from react_core.services.transfer.uploads import on_disk
from react_core.trace import now

_QUESTIONS = N_(
    "CSV, TSV, xlsx, JSON or JSON Lines, with a column `question` and, if you have them, `answer`. "
    "HotpotQA's and FEVER's own files work as they are. Paragraphs that come with the questions become an offline wiki."
)
_LABELS = N_(
    "Labels exported from the Library, here or on another computer, edited or not. "
    "Or any sheet with the columns `run_id` and `label`, and perhaps `annotator`, `step` and `note`. "
    "No earlier label is erased."
)
_SHOWN = 12
_MOST_CONFLICTS = 100


def questions_from_file(lab: Lab) -> None:
    left, right = st.columns([2, 3], gap="large")
    name = ""
    with left:
        if (upload := uploaded("questions", _("A file of questions or claims"))) is None:
            st.caption(_(_QUESTIONS))
        else:
            with reported():
                found = previewed(lab, upload, preview_questions)
                st.markdown(literal(found.summary))
                show_problems(found.problems)
                right.caption(_("The first rows"))
                rows = [
                    {_("Question"): each.text, _("Gold answer"): _(" or ").join(each.golds)} for each in found.first
                ]
                right.dataframe(rows, hide_index=True)
                with st.container(horizontal=True, vertical_alignment="bottom"):
                    name = st.text_input(_("Dataset name"), default_dataset_name(upload.name), key=upload.id).strip()
                    import_button(lab, "questions", upload, name)
        if show_outcome(lab, "questions", upload):
            STEP.link(_("Step through one"), {"dataset": name}, icon="play_arrow")


def _study_choice(lab: Lab) -> str | None:
    """None leaves it to each row's run, and an empty name is no study."""
    if not (names := list(studies(lab))):
        return None
    captions: dict[str | None, str] = {None: _("The study that the run is in")}
    captions.update(
        {
            name: pgettext("named", "Study {name}", name=study_title(name)) if name else _("No study")
            for name in (*names, "")
        }
    )
    return st.selectbox(_("Study, for rows that name none"), list(captions), format_func=distinct(captions))


def _settled(conflicts: Sequence[Conflict], key: str) -> set[Cell]:
    """The cells in which the sheet's value is chosen."""
    st.caption(_("Changed both here and in the sheet. The value here stays, unless you tick to take the sheet's."))
    takes_all = len(conflicts) > 1 and st.toggle(_("Take the sheet's in all {n:,}", n=len(conflicts)), key=f"all:{key}")
    ticked = {
        each.cell
        for each in conflicts[:_MOST_CONFLICTS]
        if st.checkbox(literal(str(each)), key=f"take:{each.cell}:{key}", disabled=takes_all)
    }
    if len(conflicts) > _MOST_CONFLICTS:
        st.text("\n".join(map(str, conflicts[_MOST_CONFLICTS:])))
    return {each.cell for each in conflicts} if takes_all else ticked


def _show_changes(lab: Lab, found: LabelsFound) -> None:
    def title(label: Label, name: str) -> str:
        new = {mode.id: mode for mode in found.new_modes.get(label.study, ())}
        return (new.get(name) or (sets.get(label.study) or default_set()).mode(name)).shown_title

    sets = studies(lab)
    st.caption(_("The first changes"))
    rows = [
        {
            _("Run"): each.run_id,
            _("Annotator"): each.annotator,
            _("Label"): title(each, each.label)
            if each.label
            else _("Skipped")
            if each.skipped
            else pgettext("label", "None"),
            pgettext("column", "Turn"): "" if each.step is None else str(each.step),
            _("Note"): each.note,
            _("Study"): study_title(each.study),
        }
        for each in found.fresh[:_SHOWN]
    ]
    st.dataframe(rows, hide_index=True)


def labels_from_file(lab: Lab) -> None:
    left, right = st.columns([2, 3], gap="large")
    with left, reported():
        upload = uploaded("labels", _("A sheet of labels"))
        by_judge = st.toggle(_("These are a judge's, not people's"), help=_("They are stored as suggestions."))
        if upload is None:
            st.caption(_(_LABELS))
            return
        if by_judge:
            judge_from(lab, upload)
            return
        annotator, study = st.text_input(_("Annotator, for rows that name nobody"), lab.user), _study_choice(lab)
        settings = upload.id, annotator, study
        merged, summary, moment = st.session_state.get("merged", (None, "", ""))
        read = partial(preview_labels, lab, annotator=annotator, study=study)
        found = previewed(lab, upload, partial(read, adding=True), annotator, study, moment)
        offer = literal(_("Add the labels that are not here yet. {modes}", modes=found.new_modes_in_words))
        adding = bool(found.new_modes) and st.checkbox(offer, True, key=f"add-modes:{upload.id}")
        if found.new_modes and not adding:
            found = previewed(lab, upload, read, annotator, study, moment, kept_as="preview:without")
        show_problems(found.problems)
        if merged == settings:
            st.success(literal(_("Imported. {our_summary}", our_summary=summary)), icon=":material/check:")
            FAILURE_MODES.link(_("See the failure modes"), icon="bar_chart")
            if not found.conflicts:
                return
        else:
            st.markdown(literal(found.summary))
        with right:
            taking = _settled(found.conflicts, f"{settings}{moment}") if found.conflicts else set()
            if found.fresh:
                _show_changes(lab, found)
        if st.button(_("Import the labels"), type="primary", disabled=not (found.fresh or taking)):
            with st.spinner(_("Saving…")), on_disk(lab, upload.name, upload.content) as path:
                done = import_labels(lab, path, annotator, study=study, taking=taking, adding=adding)
                st.session_state["merged"] = settings, done.summary, now()
            st.rerun()
