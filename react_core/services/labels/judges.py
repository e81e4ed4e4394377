"""Which suggestions belong to a label set, and what they mean in it.

A source is `rules`; `judge:NAME#MARK`, for a model that was told a label set; or `judge:NAME`, for one from outside.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain

from react_core.analysis import rules
from react_core.analysis.judge import set_mark
from react_core.common.language import _, ngettext
from react_core.records.filters import RunFilter
from react_core.records.labels import Suggestion
from react_core.records.set_revisions import LabelSet, default_set
from react_core.records.studies import Study
from react_core.services.lab import Lab
from react_core.services.labels.label_sets import lab_set
from react_core.store.suggestions import count_suggestions, examples_of, suggestion_sources, suggestions_for


def judge_name(source: str) -> str:
    name = source.removeprefix("judge:")
    return name.rpartition("#")[0] or name


def source_title(source: str) -> str:
    return _("the rules") if source == rules.SOURCE else _("the judge {name}", name=judge_name(source))


def judge_title(lab: Lab, source: str) -> str:
    """With its examples, which tell apart two judges of one model."""
    judge, shown = source_title(source), len(examples_of(lab.db, source))
    return ngettext("{judge} with {n:,} example", "{judge} with {n:,} examples", shown, judge=judge) if shown else judge


def _marks(label_set: LabelSet) -> tuple[str, ...]:
    """Its own, and those from before its latest merges and renames, which do not outdate a judge."""
    modes = {mode.id: mode for mode in label_set.modes}
    marks = [set_mark(modes.values())]
    for change in reversed(label_set.changes):
        if change.kind not in ("merge", "rename"):
            break
        modes = {name: mode for name, mode in modes.items() if name not in {each.id for each in change.after}}
        modes |= {mode.id: mode for mode in change.before}
        marks.append(set_mark(modes.values()))
    return tuple(marks)


def _told(source: str, marks: tuple[str, ...]) -> bool:
    """Whether it was told one of these label sets, or none."""
    return "#" not in source or source.rpartition("#")[2].startswith(marks)


def sources_for(lab: Lab, only: RunFilter, study: Study | None = None) -> list[str]:
    """Who has made suggestions for these runs under the study's label set: the rules first, then the judges by name."""
    marks = _marks(study or default_set())

    def belongs(source: str) -> bool:
        if source == rules.SOURCE or "#" in source:
            return _told(source, marks)
        return count_suggestions(lab.db, only, source).keys() <= {None, *(study or lab_set(lab)).known}

    return list(filter(belongs, suggestion_sources(lab.db, only)))


def outdated_judges(lab: Lab, study: Study) -> list[str]:
    """The names of those that have read its runs only under other label sets."""
    only = RunFilter(study=study.name)
    current = set(map(judge_name, sources_for(lab, only, study)))
    return sorted(set(map(judge_name, suggestion_sources(lab.db, only))) - current)


def suggestions_under(lab: Lab, study: Study, run_ids: Sequence[str]) -> dict[str, Suggestion]:
    """By run id: the rules', or a judge's where they abstain. Whoever shows one has to call `note_hints`."""
    marks, found = _marks(study), dict[str, Suggestion]()
    for each in chain.from_iterable(suggestions_for(lab.db, run_ids).values()):
        label = reader_of(each.source, study)(each.label)
        if label in study.counted and each.source.startswith((rules.SOURCE, "judge:")) and _told(each.source, marks):
            found.setdefault(each.run_id, each.but(source=each.source.rpartition("#")[0] or each.source, label=label))
    return found


def reader_of(source: str, label_set: LabelSet) -> Callable[[str | None], str | None]:
    """What the source's stored labels count as. None is an abstention."""
    if source == rules.SOURCE:
        return cache(lambda label: rules.translated(label, label_set.modes))
    return cache(label_set.counts_as)
