"""Adjudication: one disputed run at a time, beside what each person made of it."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from pages.components.address import parameter, replace_address, set_address
from pages.components.captions import distinct
from pages.components.hidden_labels import visible
from pages.components.run_list import swatch
from pages.components.session import literal, reported
from pages.components.trace.reader import show_trace
from react_core.analysis.settling import marked_turn
from react_core.common.language import _, pgettext
from react_core.common.names import same_person
from react_core.records.label_set import RULE, modes_for
from react_core.records.labels import Label
from react_core.services.lab import Lab
from react_core.services.labels.agreement import RunVotes, adjudicate, opinions, withdraw_rulings
from react_core.services.labels.failure_modes import Scope
from react_core.services.runs.queries import load_run
from react_core.trace import Run


def _opinion(scope: Scope, label: Label) -> None:
    who = _("Ruling by {annotator}", annotator=label.annotator) if label.adjudication else label.annotator
    facts = [
        "" if label.step is None else _("turn {turn}", turn=label.step),
        *(pgettext("secondary label", "also {label}", label=scope.mode(each).shown_title) for each in label.secondary),
    ]
    facts += [_("after a hint")] if label.assisted and not label.adjudication else []
    line = _(", ").join([swatch(scope.mode(label.label or "")), *map(escape, filter(None, facts))])
    said = (_("Turn {turn}: {text}", turn=each.turn, text=each.text) if each.id else each.text for each in label.notes)
    note = "".join(f'<br><i style="overflow-wrap: anywhere; white-space: pre-line">{escape(text)}</i>' for text in said)
    st.html(f"<b>{escape(who)}</b> &nbsp;{line}{note}")


def _ruling_form(lab: Lab, scope: Scope, run: Run, given: Sequence[Label], following: str | None) -> None:
    ruling = next((each for each in reversed(given) if each.adjudication), None)
    chosen = [each.label for each in given]
    modes = sorted(modes_for(run.outcome, list(scope.modes.values())), key=lambda mode: mode.id not in chosen)
    titles, turns = (
        {mode.id: mode.shown_title for mode in modes},
        range(0 if run.has_opening else 1, len(run.steps) + 1),
    )
    with st.form(f"ruling:{run.id}:{ruling and ruling.id}", border=False):
        before = ruling.label if ruling and ruling.label in titles else None
        label = st.pills(
            _(RULE),
            list(titles),
            default=before,
            format_func=distinct({each: literal(title) for each, title in titles.items()}),
        )
        with st.container(horizontal=True):
            # A turn that came with the label must not stay when the label is changed.
            own = ruling.step if ruling and ruling.step != marked_turn(given, before) else None
            place = turns.index(own) if own is not None and own in turns else None
            step = st.selectbox(_("Turn at fault"), turns, index=place, placeholder=_("As marked"), width=140)
            note = st.text_input(_("Reason"), ruling.note if ruling else "")
        if st.form_submit_button(_("Save the ruling"), type="primary"):
            if label is None:
                st.error(_("Choose a label first."))
                return
            with reported():
                adjudicate(lab, scope, run.id, label, step, note)
                st.session_state["ruled"] = titles[label]
                set_address(run=following)
                st.rerun()


def _progress(queue: Sequence[RunVotes], place: int | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        for caption, to in (
            ((pgettext("dispute", "Previous"), -1), (pgettext("dispute", "Next"), 1)) if place is not None else ()
        ):
            target = queue[((place or 0) + to) % len(queue)].run_id
            st.button(caption, on_click=set_address, kwargs={"run": target}, disabled=len(queue) < 2)
        where = [] if place is None else [_("Dispute {place:,} of {total:,}.", place=place + 1, total=len(queue))]
        ruled = _("Ruled on: {ruled:,} of {total:,}.", ruled=sum(bool(each.ruling) for each in queue), total=len(queue))
        st.caption(" ".join([*where, ruled]))


def disputes_view(lab: Lab, scope: Scope, cast: Sequence[RunVotes]) -> None:
    queue = [each for each in cast if each.disputed or each.ruling]
    if not queue:
        st.success(_("The annotators agree on every run that they share."))
        return
    shown = set(visible(lab, scope.runs, [each.run_id for each in queue]))
    whole, queue = len(shown) == len(queue), [each for each in queue if each.run_id in shown]
    if not queue:
        return
    if ruled := st.session_state.pop("ruled", None):
        st.toast(literal(_("Ruled: {label}", label=ruled)), icon=":material/gavel:")
    ids, waiting = [each.run_id for each in queue], [each.run_id for each in queue if not each.ruling]
    run_id = next((each for each in (parameter("run"), *waiting) if each in ids), None)
    replace_address(run=run_id)
    if run_id is None:
        done = _("Every dispute has a ruling.") if whole else _("Every dispute that is not hidden has a ruling.")
        st.success(" ".join([done, _("The original labels are kept, and agreement still rests on them.")]))
        st.button(_("Review the rulings"), on_click=set_address, kwargs={"run": ids[0]})
        return
    place, run, given = ids.index(run_id), load_run(lab, run_id), opinions(lab, scope, run_id)
    flags: dict[int, list[str]] = {}
    for each in given:
        if each.step is not None:
            flags.setdefault(each.step, []).append(
                _("at fault for the ruling")
                if each.adjudication
                else _("at fault for {annotator}", annotator=each.annotator)
            )
    trace, rail = st.columns([5, 3], gap="large")
    with trace, st.container(height=680, border=False, key=f"trace-{place}"):
        show_trace(run, flags=flags)
    with rail:
        _progress(queue, place)
        with st.container(border=True, gap="xsmall"):
            for each in given:
                _opinion(scope, each)
        unruled = set(waiting)
        following = next((each for each in ids[place + 1 :] + ids[:place] if each in unruled), None)
        _ruling_form(lab, scope, run, given, following)
        if any(each.adjudication and same_person(each.annotator, lab.user) for each in given):
            st.button(_("Withdraw my ruling"), on_click=withdraw_rulings, args=(lab, scope, run_id))
        apart = [] if scope.study else [_("It counts in no study: to settle a study's runs, choose the study above.")]
        st.caption(
            literal(
                " ".join(
                    [_("You rule as {user}. A ruling outranks these labels and erases none.", user=lab.user), *apart]
                )
            )
        )
