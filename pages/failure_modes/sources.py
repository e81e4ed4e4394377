"""Whose labels the page counts, and what it offers when there are none."""

from collections.abc import Collection

import streamlit as st

from pages.components.address import choice, parameter, set_address
from pages.components.downloads import job_progress, offer_pack
from pages.components.links import AGREEMENT, COMPARE, FAILURE_MODES, LABEL, STEP
from pages.components.session import literal
from pages.failure_modes.views import CLEARS
from react_core.common.language import _, pgettext
from react_core.services.lab import Lab
from react_core.services.labels.failure_modes import LabelCounts, Scope, count_suggested
from react_core.services.labels.judges import judge_title, sources_for
from react_core.services.labels.mode_changes import labelled_sides
from react_core.services.labels.model_labels import shipped_labels
from react_core.services.labels.suggesting import job_key, start_suggesting
from react_core.services.reports.comparing import MOST_SIDES, side_names
from react_core.services.runs.queries import batch_names
from react_core.services.runs.recordings import RECORDED_BATCH


def source_picker(lab: Lab, people: LabelCounts) -> str | None:
    """None for people's labels."""
    sources = dict.fromkeys(["rules", *sources_for(lab, people.scope.runs, people.scope.study)])
    options = {"people": _("People's labels")} | {
        each: _("Suggested by {judge}", judge=judge_title(lab, each)) for each in sources
    }
    default = "people" if any(kind.how not in (None, "skipped") for kind in people.tally) else "rules"
    chosen = choice(
        pgettext("labels", "From"),
        "from",
        options,
        default=default,
        clears=CLEARS,
        label_visibility="collapsed",
        width=220,
    )
    return None if chosen == "people" else chosen


def suggest_the_rest(lab: Lab, counted: LabelCounts, ended: int) -> None:
    """The rules cost nothing, so they start unasked: once, so that Cancel holds."""
    scope, left = counted.scope, ended - counted.labelled
    if left <= 0:
        return
    if counted.source != "rules" or lab.role != "owner":
        st.caption(_("Not yet read, and in no share: {left:,} of the {ended:,} runs.", left=left, ended=ended))
        return
    study = scope.study.name if scope.study else ""
    key = job_key(scope.batches, False, study)
    if job_progress(lab, key):
        return
    if count_suggested(lab, scope, "rules").labelled > counted.labelled:
        # The job ended after the page had counted.
        st.rerun()
    if key not in st.session_state or st.button(_("Apply the rules to the other {left:,}", left=left)):
        st.session_state[key] = start_suggesting(lab, scope.batches, None, study)
        st.rerun()


def label_link(scope: Scope) -> None:
    """To this study's queue, or to where one is made for these runs."""
    if scope.study:
        LABEL.link(_("Label runs"), {"study": scope.study.name}, icon="arrow_forward")
    else:
        recordings = scope.model_labelled and not scope.model_labelled.file.pack
        LABEL.link(_("Label runs"), {} if recordings else {"new": 1}, icon="arrow_forward")


def compare_link(lab: Lab, counted: LabelCounts) -> None:
    """To each mode's difference between the labelled set-ups."""
    if lab.role == "owner" and len(sides := labelled_sides(lab, counted.scope)[-MOST_SIDES:]) > 1:
        first, second, *more = side_names(sides).values()
        caption = _("Compare the set-ups")
        if not more and max(len(first), len(second)) < 20:
            caption = _("Compare {first} with {second}", first=first, second=second)
        of = parameter("of") if counted.scope.strata else "all"
        wanted = [side.id for side in sides]
        COMPARE.link(literal(caption), {"view": "changes", "of": of, "sides": wanted}, icon="compare_arrows")


def model_labelled_links(lab: Lab, scope: Scope, here: Collection[str]) -> None:
    """To the other model-labelled sets. Beside one of them, also the download that another needs."""
    for name, file in shipped_labels().items():
        if name not in here and file.pack and scope.model_labelled:
            st.markdown(
                _(
                    "**{title}.** This pack brings a model-labelled sample, beside the paper's.",
                    title=literal(_(file.title)),
                )
            )
            offer_pack(lab, file.pack, primary=False)
        elif name in here and not (scope.model_labelled and scope.model_labelled.name == name):
            FAILURE_MODES.link(
                _("Model-labelled: {title}", title=_(file.title)), {"of": f"model:{name}"}, icon="bar_chart"
            )


def nothing_yet(lab: Lab, people: LabelCounts) -> None:
    if any(kind.how == "tied" for kind in people.tally):
        st.info(_("Every labelled run here is tied. Settle the ties, and they will be counted."))
        AGREEMENT.link(_("Go to Agreement"), {"of": parameter("of")})
    elif people.tally:
        st.info(_("Nobody has labelled these runs yet."))
        label_link(people.scope)
    else:
        st.info(_("There are no finished runs here yet. Run a question to its end, or import some runs."))
        if RECORDED_BATCH in batch_names(lab):
            wanted = {"of": f"batch:{RECORDED_BATCH}"}
            st.button(_("Look at the recorded runs"), type="primary", on_click=set_address, kwargs=wanted)
        STEP.link(_("Go to Step"), icon="arrow_forward")
