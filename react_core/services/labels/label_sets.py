"""Changes a study's label set in the middle of labelling. No label is rewritten, so a merge can be undone.

Each operation takes a study's name, and does nothing if it has been done already.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

from react_core.common.errors import LabError, one_line
from react_core.common.language import N_, _
from react_core.common.names import same_person
from react_core.records.label_set import (
    Fits,
    Mode,
    goes_by,
    modes,
    new_mode,
    same_title,
    tidied,
    with_free_key,
    with_free_title,
)
from react_core.records.labels import Label
from react_core.records.set_revisions import LabelSet, SetChange, pooled_set
from react_core.records.studies import Study
from react_core.services.lab import Lab
from react_core.store.label_sets import change_set, count_given, labels_given
from react_core.store.studies import STUDIES

MOST_MODES = 100
_FILE = "labels.toml"


def _taken(title: str) -> LabError:
    return LabError(_("This study has had a mode named {title!r} already. Choose another name.", title=title))


def _change(lab: Lab, study: str, plan: Callable[[Study], SetChange | None], change_id: str = "") -> Study:
    lab.require_owner(N_("change a study's labels"))

    def checked(now: Study) -> SetChange | None:
        if any(each.id == change_id for each in now.changes) or (change := plan(now)) is None:
            return None
        if len(listed := now.listed_after(change)) > max(MOST_MODES, len(now.modes)):
            raise LabError(
                _("A study can offer {most_modes} modes. Merge or retire some first.", most_modes=MOST_MODES)
            )
        titles = [*listed, *(mode for mode in now.counted.values() if mode not in now.modes)]
        for mode in change.after if change.kind != "unmerge" else ():
            if any(same_title(each, mode.title) and each.id != mode.id for each in titles):
                raise _taken(mode.title)
        return change.but(id=change_id or change.id, by=change.by or lab.user)

    return change_set(lab.db, study, checked)


def _offered(study: Study, mode_id: str) -> Mode:
    if found := next((mode for mode in study.modes if mode.id == mode_id), None):
        return found
    name = study.known[mode_id].shown_title if mode_id in study.known else one_line(mode_id, 40)
    raise LabError(
        _("{name!r} is not among this study's modes now. Someone may have changed them: choose again.", name=name)
    )


def _titled(study: Study, title: str) -> Mode | None:
    return next((mode for mode in study.counted.values() if same_title(mode, title)), None)


def _called(study: Study, title: str) -> Mode | None:
    """The mode that someone who types this means."""
    return _titled(study, title) or next((mode for mode in study.counted.values() if goes_by(mode, title)), None)


def add_mode(
    lab: Lab, study: str, title: str, definition: str = "", *, fits: Fits = "wrong", change_id: str = ""
) -> Mode:
    """The name of a mode on offer gives that mode, and a retired one's brings it back. `change_id` marks a resend."""

    def plan(now: Study) -> SetChange | None:
        made = new_mode(title, definition, fits, now.modes, now.known)
        if (old := _called(now, title)) is None:
            return SetChange(kind="add", after=(made,))
        if made.definition not in ("", old.definition):
            raise LabError(
                _(
                    "This study has a mode named {title!r}, defined otherwise. Choose another name.",
                    title=old.shown_title,
                )
            )
        return None if old in now.modes else SetChange(kind="add", after=(with_free_key(old, now.modes),))

    changed = _change(lab, study, plan, change_id)
    made = (each.after[0] for each in changed.changes if each.id == change_id)
    named = filter(None, [_called(changed, title)])
    return changed.mode(next(chain(made, named)).id)


def rename_mode(lab: Lab, study: str, mode_id: str, title: str) -> Study:
    """Its id and its labels stay."""

    def plan(now: Study) -> SetChange | None:
        old = _offered(now, mode_id)
        new = tidied(old.but(title=title))
        if _called(now, new.title) not in (None, old) and not same_title(old, new.title):
            raise _taken(new.title)
        return None if new.title == old.title else SetChange(kind="rename", before=(old,), after=(new,))

    return _change(lab, study, plan)


def redefine_mode(lab: Lab, study: str, mode_id: str, definition: str | None, fits: Fits | None = None) -> Study:
    """Its runs are then to be looked at again. None leaves that part as it is."""

    def plan(now: Study) -> SetChange | None:
        old = _offered(now, mode_id)
        new = tidied(old.but(definition=old.definition if definition is None else definition, fits=fits or old.fits))
        return None if new == tidied(old) else SetChange(kind="redefine", before=(old,), after=(new,))

    return _change(lab, study, plan)


def merge_modes(lab: Lab, study: str, mode_ids: Sequence[str], title: str = "", definition: str = "") -> Study:
    """The first takes in the others, and may get a new name and definition."""

    def plan(now: Study) -> SetChange | None:
        if len(names := dict.fromkeys(mode_ids)) < 2:
            raise LabError(_("A merge needs two modes or more. Choose another."))
        if set(map(now.counts_as, names)) == {mode_ids[0]}:
            return None
        kept, *others = before = tuple(_offered(now, name) for name in names)
        wider: dict[str, Any] = {"title": title.strip() or kept.title, "definition": definition or kept.definition}
        wider["signs"] = tuple(dict.fromkeys(sign for mode in before for sign in mode.signs))
        wider |= {"fits": "any"} if {"right", "wrong"} <= {mode.fits for mode in before} else {}
        # Its runs no longer belong to one row of the paper's table.
        wider |= {"paper": None} if any(mode.paper not in (None, kept.paper) for mode in others) else {}
        return SetChange(kind="merge", before=before, after=(tidied(kept.but(**wider)),))

    return _change(lab, study, plan)


def undo_merge(lab: Lab, study: str, merge_id: str) -> Study:
    """Labels from before the merge count as they did. Those given since are to be looked at again."""
    return _change(lab, study, lambda now: now.undoing(merge_id))


def split_mode(lab: Lab, study: str, mode_id: str, parts: Sequence[tuple[str, str]]) -> Study:
    """`parts` are names and definitions; one may keep the old name. Until they are relabelled, runs count as before."""

    def plan(now: Study) -> SetChange | None:
        titles, last = [" ".join(title.split()) for title, _unused in parts], now.changes[-1:]
        if any(each.kind == "split" and [mode.title for mode in each.after] == titles for each in last):
            return None
        if len(parts) < 2 or len(set(map(str.casefold, titles))) < len(parts):
            raise LabError(_("A split needs two parts or more, with different names. Name them."))
        old, after = _offered(now, mode_id), list[Mode]()
        for title, definition in parts:
            if goes_by(old, title):
                kept = title if same_title(old, title) else old.title
                after.append(tidied(old.but(title=kept, definition=definition or old.definition)))
            else:
                known = now.known | {mode.id: mode for mode in after}
                after.append(new_mode(title, definition, old.fits, [*now.modes, *after], known).but(paper=old.paper))
        return SetChange(kind="split", before=(old,), after=tuple(after))

    return _change(lab, study, plan)


def retire_mode(lab: Lab, study: str, mode_id: str) -> Study:
    """It is no longer offered. Its labels still show and count."""

    def plan(now: Study) -> SetChange | None:
        is_retired = mode_id in now.counted and now.counted[mode_id] not in now.modes
        return None if is_retired else SetChange(kind="retire", before=(_offered(now, mode_id),))

    return _change(lab, study, plan)


def adopt_modes(lab: Lab, study: str, wanted: Sequence[Mode], by: str = "") -> Study:
    """Adds those whose ids the study has never had, under those ids."""

    def plan(now: Study) -> SetChange | None:
        added: list[Mode] = []
        for mode in {mode.id: mode for mode in wanted if mode.id not in now.known}.values():
            added.append(with_free_key(with_free_title(mode, [*now.counted.values(), *added]), [*now.modes, *added]))
        return SetChange(kind="add", after=tuple(added), by=by) if added else None

    return _change(lab, study, plan)


def follow_file(lab: Lab, study: Study) -> Study:
    """Takes in what labels.toml has gained or reworded. Modes that people have changed in the study stay theirs."""
    lab.require_owner(N_("change a study's labels"))
    by_hand = {mode.id for each in study.changes if each.by != _FILE for mode in (*each.before, *each.after)}
    if not study.first_modes:
        return study

    def reworded(now: Study) -> SetChange | None:
        for old in (mode for mode in now.modes if mode.id in modes() and mode.id not in by_hand):
            new = with_free_key(modes()[old.id], [mode for mode in now.modes if mode is not old])
            if new != old and _titled(now, new.title) in (None, old):
                is_same = (new.definition, new.fits) == (old.definition, old.fits)
                return SetChange(kind="rename" if is_same else "redefine", before=(old,), after=(new,), by=_FILE)
        return None

    while reworded(study):
        study = _change(lab, study.name, reworded)
    return adopt_modes(lab, study.name, list(modes().values()), _FILE)


def lab_set(lab: Lab) -> LabelSet:
    """For settled labels that come from any study or from none, as in a `RunRow`."""
    return pooled_set(dict(STUDIES.all(lab.db)))


def my_counts(lab: Lab, study: Study) -> dict[str, int]:
    """How many runs this person has given each mode."""
    counts = count_given(lab.db, study.name, lab.user)
    return {name: counts.get(study.pooled_as(name), 0) for name in study.counted}


def _outdated(lab: Lab, study: Study) -> list[tuple[Label, SetChange]]:
    touched = {mode.id for each in study.changes if each.kind in ("redefine", "split", "merge") for mode in each.before}
    given = labels_given(lab.db, study, touched) if touched else []
    return [(each, change) for each in given if (change := study.outdating(each.label, each.set_revision))]


def runs_to_review(lab: Lab, study: Study) -> dict[str, SetChange]:
    """This person's runs to look at again, in the order of labelling, with the change that calls for it."""
    found = _outdated(lab, study)
    return {each.run_id: why for each, why in found if same_person(each.annotator, lab.user) and not each.adjudication}


def waiting_reviews(lab: Lab, study: Study | None, batches: Sequence[str] = ()) -> dict[str, Counter[str | None]]:
    """By study, how many runs each annotator has to look at again. None stands for rulings.

    With no study, for those that were drawn from these batches, or from any. A participant gets only their own count.
    """
    drawn = (each for each in STUDIES.all(lab.db).values() if not batches or {*batches} & {*each.batches})
    found = {
        each.name: [
            one for one in _outdated(lab, each) if lab.role == "owner" or same_person(one[0].annotator, lab.user)
        ]
        for each in ([study] if study else drawn)
    }
    return {
        name: Counter(None if label.adjudication else label.annotator for label, _unused in outdated)
        for name, outdated in found.items()
        if outdated
    }
