"""A label set and the changes that it has been through. Labels keep the id they were given, and are read through it."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field, field_validator

from react_core.records.label_set import Mode, modes, shipped_modes, unknown_mode, with_free_key, with_free_title
from react_core.records.labels import Label
from react_core.trace import Record, new_id, now


class SetChange(Record):
    """What leads from one revision of a label set to the next."""

    id: str = Field(default_factory=new_id, pattern=r"^[\w-]+$")
    kind: Literal["add", "rename", "redefine", "merge", "split", "retire", "unmerge"]
    before: tuple[Mode, ...] = ()
    """The modes that it takes off the list. A merge's first takes in the others."""
    after: tuple[Mode, ...] = ()
    """Those that it puts in their place."""
    undoes: str = ""
    """The id of a merge."""
    by: str = ""
    created_at: str = Field(default_factory=now)


class LabelSet(Record):
    modes: tuple[Mode, ...]
    """Those on offer now."""
    changes: tuple[SetChange, ...] = ()
    """Oldest first. The set begins at revision 1, so the first change makes revision 2."""
    pooled: dict[str, str] = Field(default_factory=dict)
    """What a mode is counted as outside its study, where its id means something else in the lab."""

    @field_validator("modes")
    @classmethod
    def _with_signs(cls, stored: tuple[Mode, ...]) -> tuple[Mode, ...]:
        """Release 0.1.0 stored none."""
        return tuple(
            mode if "signs" in mode.model_fields_set else mode.but(signs=shipped_modes().get(mode.id, mode).signs)
            for mode in stored
        )

    @property
    def revision(self) -> int:
        return len(self.changes) + 1

    @property
    def merges(self) -> list[SetChange]:
        """Those that have not been undone."""
        undone = {change.undoes for change in self.changes}
        return [change for change in self.changes if change.kind == "merge" and change.id not in undone]

    @property
    def merged(self) -> dict[str, str]:
        """The mode that each merged one now counts as."""
        into: dict[str, str] = {}
        for merge in reversed(self.merges):
            kept, *others = (mode.id for mode in merge.before)
            into |= dict.fromkeys(others, into.get(kept, kept))
        return into

    @property
    def known(self) -> dict[str, Mode]:
        """Every mode that it has had, as it last was. Those on offer come first."""
        offered = {mode.id: mode for mode in self.modes}
        return (
            offered | {mode.id: mode for change in self.changes for mode in (*change.before, *change.after)} | offered
        )

    @property
    def counted(self) -> dict[str, Mode]:
        """Those that a label can count as: on offer, retired or split."""
        merged = self.merged
        return {name: mode for name, mode in self.known.items() if name not in merged}

    @property
    def first_modes(self) -> list[Mode]:
        """Those of revision 1, as they were."""
        were = {mode.id: mode for change in reversed(self.changes) for mode in change.before}
        return [were.get(name, mode) for name, mode in self.known.items() if not self.made_by(name)]

    @property
    def is_sound(self) -> bool:
        """Whether each change has the parts that its kind needs, which a file from outside may lack."""
        merges: set[str] = set()
        for change in self.changes:
            is_one = len(change.before) == len(change.after) == 1
            is_merge = len(change.before) > 1 and len(change.after) == 1
            needs = {"rename": is_one, "redefine": is_one, "merge": is_merge, "unmerge": change.undoes in merges}
            if not needs.get(change.kind, True):
                return False
            merges |= {change.id} if change.kind == "merge" else set()
        return len({change.id for change in self.changes}) == len(self.changes)

    def made_by(self, mode_id: str) -> SetChange | None:
        """None for a mode that the set began with."""
        for change in self.changes:
            if mode_id in [mode.id for mode in change.before]:
                return None
            if mode_id in [mode.id for mode in change.after]:
                return change
        return None

    def counts_as(self, label: str | None) -> str | None:
        return label and self.merged.get(label, label)

    def pooled_as(self, label: str | None) -> str | None:
        return (counted := self.counts_as(label)) and self.pooled.get(counted, counted)

    def mode(self, label: str) -> Mode:
        """What a label of this id is shown as, whether or not the set has it."""
        return self.known.get(self.merged.get(label, label)) or unknown_mode(label)

    def read(self, label: Label) -> Label:
        """The label as it counts today."""
        if not (merged := self.merged):
            return label
        first = label.label and merged.get(label.label, label.label)
        others = dict.fromkeys(merged.get(each, each) for each in label.secondary)
        return label.but(label=first, secondary=tuple(each for each in others if each != first))

    def outdating(self, label: str | None, given_under: int) -> SetChange | None:
        """The latest change that calls for another look at a label, which is named as it was given."""
        standing, found = {merge.id for merge in self.merges}, None
        numbers = {change.id: number for number, change in enumerate(self.changes, 2)}
        for change in self.changes:
            names = [mode.id for mode in change.before]
            if change.id in standing and label in names:
                label = names[0]
            elif numbers[change.id] <= given_under:
                continue
            elif change.kind in ("redefine", "split") and label in names:
                found = change
            elif change.kind == "unmerge" and (merged_at := numbers[change.undoes]) <= given_under:
                # Given while the modes were one, so it may have meant any of them.
                found = change if label == self.changes[merged_at - 2].before[0].id else found
        return found

    def undoing(self, merge_id: str) -> SetChange | None:
        """None if there is no such merge to undo."""
        if (merge := next((each for each in self.merges if each.id == merge_id), None)) is None:
            return None
        # A mode that has been changed again since the merge stays as it is.
        before = tuple(mode for mode in self.modes if mode == merge.after[0])
        after: list[Mode] = []
        for mode in merge.before if before else merge.before[1:]:
            others = [*(each for each in self.counted.values() if each not in before), *after]
            offered = [*(each for each in self.modes if each not in before), *after]
            after.append(with_free_key(with_free_title(mode, others), offered))
        return SetChange(kind="unmerge", before=before, after=tuple(after), undoes=merge_id)

    def listed_after(self, change: SetChange) -> tuple[Mode, ...]:
        """New modes take the place of the first that goes, or else come last."""
        going = [mode.id for mode in change.before]
        place = next((place for place, mode in enumerate(self.modes) if mode.id in going[:1]), len(self.modes))
        listed = (*self.modes[:place], None, *self.modes[place:])
        return tuple(
            each for mode in listed for each in (change.after if mode is None else [mode] * (mode.id not in going))
        )

    def own(self) -> list[Mode]:
        """The counted modes that are not simply those of labels.toml."""
        changed = {mode.id for change in self.changes for mode in change.after}
        return [mode for name, mode in self.counted.items() if name in changed or name not in modes()]


def default_set() -> LabelSet:
    """That of labels made in passing, and the one that a new study begins with."""
    return LabelSet(modes=tuple(modes().values()))


def _own_modes(sets: Iterable[LabelSet]) -> dict[str, Mode]:
    return {each.pooled.get(mode.id, mode.id): mode for each in sets for mode in each.own()}


def pooled_ids(label_set: LabelSet, others: Iterable[LabelSet]) -> dict[str, str]:
    """Modes of one id are counted together only if they read alike. No id has a tilde."""
    taken, found = _own_modes(others) | modes(), {}
    for mode in label_set.own():
        name, number = mode.id, 1
        while name in taken and taken[name].wording != mode.wording:
            name = f"{mode.id}~{(number := number + 1)}"
        if name != mode.id:
            found[mode.id] = name
    return found


def own_id(pooled: str | None) -> str | None:
    """A settled label's id within its own study."""
    return pooled and pooled.partition("~")[0]


def pooled_set(sets: dict[str, LabelSet]) -> LabelSet:
    """The modes of labels from any of these studies, by name, or from none."""
    found = dict(modes())
    for study, each in sets.items():
        for name, mode in _own_modes([each]).items():
            is_taken = mode.title in {other.title for other in found.values()}
            found.setdefault(name, mode.but(id=name, key="", title=mode.title + f" ({study})" * is_taken))
    return LabelSet(modes=tuple(found.values()))
