"""Reads the names in a sheet's label cells as the modes of each row's own study."""

from collections.abc import Mapping
from itertools import takewhile

from react_core.common.errors import LabError
from react_core.common.language import _
from react_core.exporters.label_rows import NOTHING, digest
from react_core.files.columns import folded
from react_core.records.label_set import Mode, added_modes, goes_by, new_mode
from react_core.records.labels import Label
from react_core.records.set_revisions import LabelSet, default_set
from react_core.services.labels.label_sets import MOST_MODES
from react_core.services.labels.labelling import keeping_given


class SheetModes:
    def __init__(self, studies: Mapping[str, LabelSet], *, adding: bool) -> None:
        self._sets, self.adding = {**studies, "": default_set()}, adding
        self.names = {
            folded(name)
            for each in self._sets.values()
            for mode in each.known.values()
            for name in (mode.id, mode.title)
        }
        self.added: dict[str, list[Mode]] = {}
        """By study. With no name, for labels.toml."""
        self.met_unknown = False

    def owner(self, study: str) -> str:
        """A study that is not here will begin with the default set."""
        return study if study in self._sets else ""

    def of(self, study: str) -> LabelSet:
        return self._sets[self.owner(study)]

    def find(self, study: str, text: str) -> Mode | None:
        known, loosely = self.of(study).known, folded(text)
        if text in known:
            return known[text]
        titled = [mode for mode in known.values() if goes_by(mode, text)]
        alike = [mode for mode in known.values() if loosely and loosely in (folded(mode.id), folded(mode.title))]
        return next(iter(titled + alike), None)

    def is_in_file(self, text: str) -> bool:
        """Such a mode needs no asking."""
        return bool((mode := self.find("", text)) and mode.id in added_modes())

    def _id(self, study: str, text: str) -> str:
        if found := self.find(study, text):
            return found.id
        if folded(text) in NOTHING:
            return text
        if not (self.adding or self.is_in_file(text)):
            self.met_unknown = True
            return text
        if len((label_set := self.of(study)).modes) >= MOST_MODES:
            raise LabError(
                _(
                    "With this label there would be over {most}. Check that the column is the right one.",
                    most=MOST_MODES,
                )
            )
        # A sheet does not say whether its label means a right or a wrong run.
        made = self.find("", text) or new_mode(text, "", "any", label_set.modes, label_set.known)
        self._sets[self.owner(study)] = label_set.but(modes=(*label_set.modes, made))
        self.added.setdefault(self.owner(study), []).append(made)
        return made.id

    def with_ids(self, label: Label) -> Label:
        first = label.label and self._id(label.study, label.label)
        return label.but(label=first, secondary=tuple(self._id(label.study, each) for each in label.secondary))

    def read(self, label: Label) -> Label:
        return self.of(label.study).read(label)

    def as_of_today(self, label: Label, base: Label, exported: str) -> Label:
        """Cells that are as `base` was exported say what it counts as now, whatever was merged or unmerged since."""
        label_set, today = self.of(base.study), self.read(base)
        merges = (number for number, change in enumerate(label_set.changes, 1) if change.kind in ("merge", "unmerge"))
        for number in (0, *merges):
            then = label_set.but(changes=label_set.changes[:number]).read(base)
            if digest(then) == exported:
                names = (name for name in ("label", "secondary") if getattr(label, name) == getattr(then, name))
                return label.but(**{name: getattr(today, name) for name in names})
        return label

    def to_store(self, label: Label, standing: Label | None) -> Label:
        """A sheet names no revision, so a label is taken to be under the one of its time."""
        label_set = self.of(label.study)
        label = keeping_given(label_set, standing, label) if standing else label
        earlier = takewhile(lambda change: change.created_at <= label.created_at, label_set.changes)
        return (
            label
            if label.set_revision or not self.owner(label.study)
            else label.but(set_revision=1 + len(list(earlier)))
        )
