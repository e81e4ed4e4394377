"""Brings into a study the changes that another lab has made to its copy of the label set."""

from dataclasses import dataclass, field
from functools import partial

from react_core.records.label_set import Mode, with_free_key, with_free_title
from react_core.records.labels import Label
from react_core.records.set_revisions import LabelSet, SetChange
from react_core.records.studies import Study
from react_core.services.lab import Lab
from react_core.services.labels.label_sets import adopt_modes
from react_core.store.label_sets import change_set


def _tag(change: SetChange) -> str:
    """Ends the id of a mode that this change made, in a lab where its own id was taken."""
    return f"_{change.id[:4]}"


@dataclass
class SetMerge:
    ours: LabelSet
    theirs: LabelSet
    ids: dict[str, str] = field(default_factory=dict)
    """What their modes are called here."""
    left_out: int = 0
    """How many of their changes were to modes that are no longer offered here."""

    def _id(self, name: str) -> str:
        return self.ids.get(name, name)

    def _new_mode(self, now: Study, change: SetChange, mode: Mode, listed: list[Mode]) -> Mode | None:
        """None where the study has it already."""
        name = mode.id.removesuffix(_tag(change))
        if name in now.known and now.known[name].wording == mode.wording:
            self.ids[mode.id] = name
            return None
        self.ids[mode.id] = name[:35] + _tag(change) if name in now.known else name
        return with_free_key(with_free_title(mode.but(id=self.ids[mode.id]), [*now.counted.values(), *listed]), listed)

    def _replayed(self, now: Study, change: SetChange) -> SetChange | None:
        made = [mode.id for mode in change.after if self.theirs.made_by(mode.id) is change]
        if held := next((each for each in now.changes if each.id == change.id), None):
            here = {mode.id.removesuffix(_tag(change))[:35]: mode.id for mode in held.after}
            self.ids |= {name: here.get((bare := name.removesuffix(_tag(change)))[:35], bare) for name in made}
            return None
        if change.kind == "unmerge":
            undoing = now.undoing(change.undoes)
            return undoing and change.but(before=undoing.before, after=undoing.after)
        offered, were = {mode.id: mode for mode in now.modes}, {mode.id: mode for mode in change.before}
        if not all(self._id(name) in offered for name in were):
            self.left_out += 1
            # Its new modes come all the same, since labels may name them.
            were, change = {}, change.but(kind="add", after=tuple(each for each in change.after if each.id in made))
        before, after = tuple(offered[self._id(name)] for name in were), list[Mode]()
        for mode in change.after:
            listed, ours = [*now.modes, *after], now.counted.get(self._id(mode.id))
            if mode.id in made:
                after += filter(None, [self._new_mode(now, change, mode, listed)])
            elif ours and mode.id in were:
                edits = {name: value for name, value in mode if name != "key" and value != getattr(were[mode.id], name)}
                others = [each for each in now.counted.values() if each not in before]
                after.append(with_free_title(ours.but(**edits), others))
            elif ours and ours.id not in offered:
                after.append(with_free_key(ours, listed))
        return None if before == tuple(after) else change.but(before=before, after=tuple(after))

    def apply(self, lab: Lab, study: str) -> None:
        self.ours = adopt_modes(lab, study, self.theirs.first_modes)
        for change in self.theirs.changes:
            self.ours = change_set(lab.db, study, partial(self._replayed, change=change))

    def label(self, label: Label) -> Label:
        """With the ids and the revision that it has here. It has seen no change of ours to its mode."""
        name = label.label and self._id(label.label)
        seen = {change.id for change in self.theirs.changes[: max(label.set_revision - 1, 0)]}
        revision = min(label.set_revision, 1)
        for number, change in enumerate(self.ours.changes, 2):
            if change.id in seen:
                revision = number
            elif change.kind in ("redefine", "split") and name in [mode.id for mode in change.before]:
                break
        return label.but(label=name, secondary=tuple(map(self._id, label.secondary)), set_revision=revision)
