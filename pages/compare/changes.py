"""What changed between two set-ups: each mode's share, which ending became which, and the runs behind a band."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.compare.flow import band_name, band_title, difference_figure, flow_figure
from pages.compare.pair_reader import IN_GROUP, read_pair, step_through
from pages.compare.summary import show_conclusion
from pages.components.address import choice, parameter, parameters, replace_address, set_address
from pages.components.chart.figures import show_figure
from pages.components.hidden_labels import stop_if_still_labelling, visible
from pages.components.links import LABEL
from pages.components.review_notice import review_notice
from pages.components.session import literal
from pages.components.tables import show_table
from react_core.common.language import _, pgettext
from react_core.records.setups import Arm
from react_core.services.lab import Lab
from react_core.services.labels.blindness import note_seen
from react_core.services.labels.failure_modes import LabelCounts, Scope, count_labels
from react_core.services.labels.mode_changes import Band, SetupChanges, changes_between, scopes_for
from react_core.services.reports.change_tables import caution, change_table, conclusion, coverage, names_of
from react_core.services.reports.mode_tables import sample_note, titled

IN_FLOW = ("band", *IN_GROUP)


def _labels_picker(lab: Lab, sides: Sequence[Arm]) -> Scope:
    scopes = scopes_for(lab, sides)
    titles = {
        name: _("Study: {name}", name=scope.study.shown_name)
        if scope.study
        else scope.title
        if scope.model_labelled
        else _("All labels")
        for name, scope in scopes.items()
    }
    if parameters("of") and parameter("of") not in scopes:
        st.toast(_("That study has no labels for these set-ups, or is not in this lab."))
        replace_address(of=None)
    return scopes[choice(_("Labels"), "of", titles, clears=IN_FLOW, label_visibility="collapsed", width=300)]


def _band_titles(changes: SetupChanges) -> dict[str, str]:
    bands = sorted(changes.bands.items(), key=lambda item: -len(item[1]))
    return {band_name(band): f"{band_title(changes, band)} ({len(runs):,})" for band, runs in bands}


def _band_view(lab: Lab, counted: LabelCounts, changes: SetupChanges, band: Band) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            pgettext("back to", "Charts"),
            icon=":material/arrow_back:",
            on_click=set_address,
            kwargs=dict.fromkeys(IN_FLOW),
        )
        choice(
            pgettext("chart", "Band"),
            "band",
            _band_titles(changes),
            clears=IN_GROUP,
            label_visibility="collapsed",
            width=420,
        )
        ids = changes.bands[band][step_through(len(changes.bands[band]))]
    # Being in the band gives a run's label away.
    telling = [run_id for run_id, ending in zip(ids, band, strict=True) if ending.label]
    if not counted.by_people or visible(lab, counted.scope.runs, telling) == telling:
        note_seen(lab, telling)
        read_pair(lab, ids)


def _charts(counted: LabelCounts, changes: SetupChanges) -> None:
    def pick(band: str | None) -> None:
        if band:
            set_address(**dict.fromkeys(IN_GROUP), band=band)

    left, right = st.columns(2, gap="large") if changes.tested else (None, st.container(width=760))
    if left:
        with left:
            subtitle = _("Lines: 95% intervals. Filled: significant after Holm's correction.")
            title = titled(counted, _("Difference in each mode's share"))
            show_figure(partial(difference_figure, changes), "differences", title, subtitle=subtitle)
    with right:
        subtitle = _("Questions as they are labelled, not reweighted. Click a band to read its runs side by side.")
        if any(len(runs) > 1 for sides in changes.questions for runs in sides):
            subtitle += " " + _("Of repeats: right if most are, or else the commonest label.")
        title = titled(counted, _("Which outcome became which"))
        show_figure(partial(flow_figure, changes), "flow", title, subtitle=subtitle, on_click=pick)
        choice(
            pgettext("chart", "Band"),
            "band",
            {"": _("Read a band…")} | _band_titles(changes),
            label_visibility="collapsed",
        )


def changes_view(lab: Lab, top: DeltaGenerator, sides: Sequence[Arm]) -> None:
    with top:
        scope = _labels_picker(lab, sides)
    counted = count_labels(lab, scope)
    if counted.by_people:
        stop_if_still_labelling(lab, scope.runs)
    if not (found := changes_between(lab, counted, sides)):
        st.info(_("These set-ups have no finished question in common. Choose ones that ran the same questions."))
        return
    changes = found[0]
    if band := next((each for each in changes.bands if band_name(each) == parameter("band")), None):
        _band_view(lab, counted, changes, band)
        return
    if parameter("band"):
        st.warning(_("That band has no questions now. Its runs have been relabelled or deleted."))
    if changes.tested:
        show_conclusion(conclusion(changes))
    else:
        with st.container(horizontal=True, vertical_alignment="center"):
            told = coverage(changes, names_of(changes))
            st.info(literal(_("Label some runs of both set-ups to see how each mode changed. {told}", told=told)))
            LABEL.link(
                _("Label runs"), {"study": scope.study.name} if scope.study else {"new": 1}, icon="arrow_forward"
            )
    if scope.model_labelled:
        st.info(literal(sample_note(counted)), icon=":material/smart_toy:")
    else:
        review_notice(lab, scope.study, scope.batches)
    if warning := caution(changes):
        st.warning(warning)
    _charts(counted, changes)
    show_table(change_table(counted, found))
