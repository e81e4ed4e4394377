"""A study's label set: its modes, what can be done to each, and its revisions."""

from collections.abc import Mapping
from datetime import datetime
from html import escape

import streamlit as st

from pages.components.captions import distinct
from pages.components.review_notice import review_notice
from pages.components.run_list import swatch
from pages.components.session import literal, reported
from pages.label.mode_dialogs import FITS, ask_to_add, ask_to_edit, ask_to_merge, ask_to_split, open_dialog, show_dialog
from react_core.common.language import ENGLISH, NP_, _, current_language, ngettext, pgettext
from react_core.records.label_set import Mode, added_modes
from react_core.records.set_revisions import SetChange
from react_core.records.studies import Study
from react_core.services.lab import Lab
from react_core.services.labels import label_sets
from react_core.trace import stable_id

_RECENT = 8
_STYLE = """<style>
[class*="st-key-mode-row"] { flex: none; padding: 0.45rem 0; border-top: 1px solid #8883 }
.mode-text { overflow-wrap: anywhere; line-height: 1.35 }
.mode-text small { opacity: 0.75 }
.mode-text > small { display: block }
.mode-text kbd { margin: 0 0.4rem; padding: 0 0.35rem; border: 1px solid #8888; border-radius: 4px; font-size: 0.8em }
</style>"""


_DIALOGS = {
    NP_("mode", "Rename or redefine"): ask_to_edit,
    NP_("mode", "Merge with others"): ask_to_merge,
    NP_("mode", "Split"): ask_to_split,
}


def _mode_row(lab: Lab, study: Study, mode: Mode, mine: Mapping[str, int]) -> None:
    is_offered, place = mode in study.modes, stable_id(mode.id)
    key = f"<kbd>{escape(mode.key)}</kbd>" if is_offered and mode.key else " · " * bool(mine.get(mode.id))
    yours = ngettext("{n:,} run of yours", "{n:,} runs of yours", mine.get(mode.id, 0))
    runs = f"<small>{yours}</small>" if mine.get(mode.id) else ""
    defined = mode.shown_definition or _("No definition yet.")
    definition = f"<small>{escape(defined)}</small>"
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"mode-row-{place}"):
        st.html(f'<div class="mode-text"><b>{swatch(mode)}</b>{key}<span>{runs}</span>{definition}</div>')
        if lab.role != "owner":
            return
        if is_offered:
            actions = [name for name, dialog in _DIALOGS.items() if dialog is not ask_to_merge or len(study.modes) > 1]
            actions.append(NP_("mode", "Retire"))
            chosen = st.menu_button(
                pgettext("verb", "Change"),
                actions,
                format_func=distinct({name: pgettext("mode", name) for name in actions}),
                key=f"mode:change:{study.name}:{mode.id}",
                type="tertiary",
            )
            if chosen in _DIALOGS:
                open_dialog(_DIALOGS[chosen], mode)
            elif chosen:
                with reported():
                    label_sets.retire_mode(lab, study.name, mode.id)
                    st.rerun()
        elif mode.id not in study.known:
            if st.button(_("Add"), key=f"mode:adopt:{study.name}:{mode.id}", type="tertiary"):
                with reported():
                    label_sets.adopt_modes(lab, study.name, [mode])
                    st.rerun()
        elif st.button(_("Offer again"), key=f"mode:restore:{study.name}:{mode.id}", type="tertiary"):
            with reported():
                label_sets.add_mode(lab, study.name, mode.title)
                st.rerun()


def _names(modes: tuple[Mode, ...]) -> str:
    *first, last = [f"**{literal(mode.shown_title)}**" for mode in modes] or [""]
    return _("{first} and {last}", first=_(", ").join(first), last=last) if first else last


def _in_words(change: SetChange) -> str:
    before, after = _names(change.before), _names(change.after)
    return {
        "add": pgettext("modes", "Added {after}", after=after),
        "rename": _("Renamed {before} to {after}", before=before, after=after)
        if before != after
        else pgettext("modes", "Changed {after}", after=after),
        "redefine": _("Redefined {after}", after=after),
        "merge": _("Merged {before} as {after}", before=before, after=after),
        "split": _("Split {before} into {after}", before=before, after=after),
        "retire": _("Retired {before}", before=before),
        "unmerge": _("Undid a merge, which brought back {after}", after=after),
    }[change.kind]


def _revision_row(lab: Lab, study: Study, number: int, change: SetChange) -> None:
    made = datetime.fromisoformat(change.created_at).astimezone()
    when = made.strftime("%d %b %Y, %H:%M" if current_language() == ENGLISH else "%Y-%m-%d %H:%M")
    revision = _("Revision {number}", number=number)
    lines = [_in_words(change), f":small[:gray[{revision} · {literal(change.by)} · {when}]]"]
    if change.kind == "redefine" and (old := change.before[0]).definition not in ("", change.after[0].definition):
        was = _("It was: {definition}", definition=literal(old.shown_definition))
        lines.insert(1, f":small[{was}]")
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"mode-row-revision-{number}"):
        st.markdown("  \n".join(lines), width="stretch")
        can_undo = lab.role == "owner" and change in study.merges
        if can_undo and st.button(_("Undo"), key=f"mode:undo:{change.id}", icon=":material/undo:"):
            with reported():
                label_sets.undo_merge(lab, study.name, change.id)
                st.rerun()


def _history(lab: Lab, study: Study) -> None:
    st.subheader(_("Revisions"), anchor=False)
    if not study.changes:
        st.caption(
            _("This is revision 1. Every change makes another, and each label knows the one it was given under.")
        )
    newest = list(enumerate(study.changes, 2))[::-1]
    for part in filter(None, (newest[:_RECENT], newest[_RECENT:])):
        with (
            st.container() if part[0] is newest[0] else st.expander(pgettext("revisions", "{n} earlier", n=len(part))),
            st.container(gap=None),
        ):
            for number, change in part:
                _revision_row(lab, study, number, change)


def modes_view(lab: Lab, study: Study) -> None:
    st.html(_STYLE)
    review_notice(lab, study)
    mine = label_sets.my_counts(lab, study)
    groups = {_(title): [mode for mode in study.modes if mode.fits == fits] for fits, title in FITS.items()}
    groups[_("No longer offered")] = [mode for mode in study.counted.values() if mode not in study.modes]
    groups[_("In labels.toml")] = [mode for mode in added_modes().values() if mode.id not in study.known]
    listed, history = st.columns([3, 2], gap="large")
    with listed:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(ngettext("{n:,} mode", "{n:,} modes", len(study.modes)), anchor=False, width="stretch")
            if lab.role == "owner" and st.button(_("Add a mode"), type="primary", icon=":material/add:"):
                open_dialog(ask_to_add)
        if not study.modes:
            st.info(_("Read some runs and write notes first: modes can be made of them. Or add one that you know."))
        for title, modes in groups.items():
            if modes:
                with st.container(gap=None):
                    st.caption(title)
                    for mode in modes:
                        _mode_row(lab, study, mode, mine)
    with history:
        _history(lab, study)
    show_dialog(lab, study)
