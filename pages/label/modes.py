"""A study's label set: its modes, what can be done to each, and its revisions."""

from collections.abc import Mapping
from datetime import datetime
from html import escape

import streamlit as st

from pages.components.review_notice import review_notice
from pages.components.run_list import swatch
from pages.components.session import literal, reported
from pages.label.mode_dialogs import FITS, ask_to_add, ask_to_edit, ask_to_merge, ask_to_split, open_dialog, show_dialog
from react_core.common.counts import count_of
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


_DIALOGS = {"Rename or redefine": ask_to_edit, "Merge with others": ask_to_merge, "Split": ask_to_split}


def _mode_row(lab: Lab, study: Study, mode: Mode, mine: Mapping[str, int]) -> None:
    is_offered, place = mode in study.modes, stable_id(mode.id)
    key = f"<kbd>{escape(mode.key)}</kbd>" if is_offered and mode.key else " · " * bool(mine.get(mode.id))
    runs = f"<small>{count_of(mine[mode.id], 'run')} of yours</small>" if mine.get(mode.id) else ""
    definition = f"<small>{escape(mode.definition or 'No definition yet.')}</small>"
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"mode-row-{place}"):
        st.html(f'<div class="mode-text"><b>{swatch(mode)}</b>{key}<span>{runs}</span>{definition}</div>')
        if lab.role != "owner":
            return
        if is_offered:
            actions = [name for name, dialog in _DIALOGS.items() if dialog is not ask_to_merge or len(study.modes) > 1]
            chosen = st.menu_button(
                "Change", [*actions, "Retire"], key=f"mode:change:{study.name}:{mode.id}", type="tertiary"
            )
            if chosen in _DIALOGS:
                open_dialog(_DIALOGS[chosen], mode)
            elif chosen:
                with reported():
                    label_sets.retire_mode(lab, study.name, mode.id)
                    st.rerun()
        elif mode.id not in study.known:
            if st.button("Add", key=f"mode:adopt:{study.name}:{mode.id}", type="tertiary"):
                with reported():
                    label_sets.adopt_modes(lab, study.name, [mode])
                    st.rerun()
        elif st.button("Offer again", key=f"mode:restore:{study.name}:{mode.id}", type="tertiary"):
            with reported():
                label_sets.add_mode(lab, study.name, mode.title)
                st.rerun()


def _names(modes: tuple[Mode, ...]) -> str:
    *first, last = [f"**{literal(mode.title)}**" for mode in modes] or [""]
    return f"{', '.join(first)} and {last}" if first else last


def _in_words(change: SetChange) -> str:
    before, after = _names(change.before), _names(change.after)
    return {
        "add": f"Added {after}",
        "rename": f"Renamed {before} to {after}" if before != after else f"Changed {after}",
        "redefine": f"Redefined {after}",
        "merge": f"Merged {before} as {after}",
        "split": f"Split {before} into {after}",
        "retire": f"Retired {before}",
        "unmerge": f"Undid a merge, which brought back {after}",
    }[change.kind]


def _revision_row(lab: Lab, study: Study, number: int, change: SetChange) -> None:
    made = datetime.fromisoformat(change.created_at).astimezone()
    lines = [_in_words(change), f":small[:gray[Revision {number} · {literal(change.by)} · {made:%d %b %Y, %H:%M}]]"]
    if change.kind == "redefine" and (was := change.before[0].definition) != change.after[0].definition and was:
        lines.insert(1, f":small[It was: {literal(was)}]")
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"mode-row-revision-{number}"):
        st.markdown("  \n".join(lines), width="stretch")
        can_undo = lab.role == "owner" and change in study.merges
        if can_undo and st.button("Undo", key=f"mode:undo:{change.id}", icon=":material/undo:"):
            with reported():
                label_sets.undo_merge(lab, study.name, change.id)
                st.rerun()


def _history(lab: Lab, study: Study) -> None:
    st.subheader("Revisions", anchor=False)
    if not study.changes:
        st.caption("This is revision 1. Every change makes another, and each label knows the one it was given under.")
    newest = list(enumerate(study.changes, 2))[::-1]
    for part in filter(None, (newest[:_RECENT], newest[_RECENT:])):
        with st.container() if part[0] is newest[0] else st.expander(f"{len(part)} earlier"), st.container(gap=None):
            for number, change in part:
                _revision_row(lab, study, number, change)


def modes_view(lab: Lab, study: Study) -> None:
    st.html(_STYLE)
    review_notice(lab, study)
    mine = label_sets.my_counts(lab, study)
    groups = {title: [mode for mode in study.modes if mode.fits == fits] for fits, title in FITS.items()}
    groups["No longer offered"] = [mode for mode in study.counted.values() if mode not in study.modes]
    groups["In labels.toml"] = [mode for mode in added_modes().values() if mode.id not in study.known]
    listed, history = st.columns([3, 2], gap="large")
    with listed:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(count_of(len(study.modes), "mode"), anchor=False, width="stretch")
            if lab.role == "owner" and st.button("Add a mode", type="primary", icon=":material/add:"):
                open_dialog(ask_to_add)
        if not study.modes:
            st.info("Read some runs and write notes first: modes can be made of them. Or add one that you know.")
        for title, modes in groups.items():
            if modes:
                with st.container(gap=None):
                    st.caption(title)
                    for mode in modes:
                        _mode_row(lab, study, mode, mine)
    with history:
        _history(lab, study)
    show_dialog(lab, study)
