"""Draws the samples that people label."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, TypeVar

from react_core.common.errors import LabError, one_line
from react_core.common.language import N_, NP_, _, english, pgettext
from react_core.records.filters import ENDED, RunFilter, RunRow, metadata_title
from react_core.records.label_set import Mode, modes
from react_core.records.set_revisions import LabelSet, SetChange
from react_core.records.studies import AnnotatorProgress, Member, Stratum, Study, StudyFilter
from react_core.services.lab import LONGEST_NAME, Lab, check_name
from react_core.services.labels.label_sets import follow_file, lab_set
from react_core.services.runs.queries import allowed
from react_core.services.runs.recordings import RECORDED_BATCH
from react_core.store.blindness import others_have_labelled
from react_core.store.hints import note_hints
from react_core.store.listing import count_by, count_runs, each_run, list_runs
from react_core.store.studies import STUDIES, members, progress_by_annotator, put_study, studies_holding, study_called
from react_core.styles.catalog import style_title
from react_core.trace import stable_id

PAPER_SIZE = 50
DEFAULT_SEED = 233
STARTER_STUDY = english("ReAct and CoT in {batch}", batch=RECORDED_BATCH)
_OUTCOMES = {"right": NP_("stratum", "right"), "wrong": NP_("stratum", "wrong"), "unscored": NP_("stratum", "unscored")}
T = TypeVar("T")


def _eligible(batches: Sequence[str]) -> RunFilter:
    return RunFilter(batch=batches, outcome=ENDED, touched=False)


def drawable(lab: Lab, only: RunFilter) -> RunFilter:
    """Those of the runs that a study takes. Standard runs have nothing to read, so they come only when asked for."""
    ended = [outcome for outcome in ENDED if outcome in (only.outcome or ENDED)]
    only = replace(only, outcome=ended or ["none"], touched=False)
    if only.style or only.id:
        return only
    styles = {style for (style,) in count_by(lab.db, allowed(lab, only), "style")}
    return replace(only, style=sorted(styles - {"standard"})) if "standard" in styles else only


def _shuffled(items: Iterable[T], *seed: object) -> list[T]:
    """By hash, since `random` promises the same shuffle only within one version of Python."""
    return [item for _unused, item in sorted(enumerate(items), key=lambda pair: stable_id(*seed, pair[0]))]


def _identity(row: RunRow) -> tuple[str, ...]:
    """Orders runs by what they hold: their ids and order of arrival differ between machines."""
    content = (row.question_key, row.dataset, row.question_index, row.model, row.variant, row.repeat)
    return (stable_id(*content, row.answer, row.turns), row.batch or "", row.id)


def _draw_sample(lab: Lab, study: Study, only: RunFilter) -> tuple[Study, list[Member]]:
    pools: dict[tuple[str, str], list[tuple[str, ...]]] = {}
    for row in each_run(lab.db, only):
        # A person's verdict changes such a run's outcome, and must not change its stratum.
        outcome = "unscored" if row.scorer is None else row.outcome
        pools.setdefault((row.style, outcome), []).append(_identity(row))
    strata: list[Stratum] = []
    sample: list[Member] = []
    for (style, outcome), pool in sorted(pools.items()):
        chosen = _shuffled(sorted(pool), study.seed, style, outcome)[: study.size]
        sample += [(identity[-1], len(strata)) for identity in chosen]
        strata.append(Stratum(style=style, outcome=outcome, population=len(pool), sampled=len(chosen)))
    # Shuffled across strata, so that someone who stops early has still labelled a fair sample.
    return study.but(strata=tuple(strata)), _shuffled(sample, study.seed, "order")


def _empty_study(lab: Lab, name: str, batches: Sequence[str], size: int | None, seed: int) -> Study:
    lab.require_owner(N_("make a study"))
    if not batches:
        raise LabError(_("A study needs runs. Choose at least one batch."))
    for batch in batches:
        if not list_runs(lab.db, _eligible([batch]), limit=1):
            raise LabError(
                _(
                    "There are no finished, unedited runs in a batch named {batch!r}. Choose another, or run or "
                    "import some.",
                    batch=one_line(batch, 80),
                )
            )
    label_set = tuple(modes().values())
    return Study(name=check_name(name, N_("A study")), batches=tuple(batches), seed=seed, size=size, modes=label_set)


def create_study(lab: Lab, name: str, batches: Sequence[str], **settings: Any) -> Study:
    """`draw_study`, from whole batches."""
    _empty_study(lab, name, batches, None, DEFAULT_SEED)
    return draw_study(lab, name, RunFilter(batch=batches), **settings)


def draw_study(
    lab: Lab,
    name: str,
    only: RunFilter,
    *,
    size: int | None = PAPER_SIZE,
    seed: int = DEFAULT_SEED,
    label_set: LabelSet | None = None,
    show_suggestions: bool = False,
) -> Study:
    """Draws `size` right, wrong and unscored runs of each style, or all of them where there are fewer.

    A filter that names runs takes just those. The modes are those that `label_set` offers, or else the lab's.
    """
    lab.require_owner(N_("make a study"))
    if size is not None and size < 1:
        raise LabError(_("A study needs at least one run from each stratum. Choose a larger size."))
    pool = drawable(lab, only)
    found = {batch for (batch,) in count_by(lab.db, pool, "batch")}
    if not found:
        raise LabError(_("None of these runs can be studied, since each is unfinished or edited. Choose others."))
    kept = {name: getattr(only, name) for name in ("text", "style", "model", "label", "metadata")}
    by_labels = bool(only.label or only.text.strip())
    outcomes = pool.outcome if only.outcome else ()
    offered = tuple(modes().values()) if label_set is None else label_set.modes
    study = Study(
        name=check_name(name, N_("A study")),
        batches=tuple(filter(None, only.batch or sorted(found, key=str))),
        seed=seed,
        size=None if only.id else size,
        modes=offered,
        # As a change, since another study's modes may be reworded ones of the lab's.
        changes=(SetChange(kind="add", after=offered, by=lab.user),) if label_set and offered else (),
        show_suggestions=show_suggestions,
        filter=StudyFilter(**kept, outcome=tuple(outcomes), viewer=only.viewer * by_labels, loose=None in found),
        picked=bool(only.id),
    )
    study, sample = _draw_sample(lab, study, pool)
    if not put_study(lab.db, study, sample, lab.user):
        raise LabError(_("There is already a study named {name!r}. Choose another name.", name=study.name))
    if any(only.label) and not only.viewer and others_have_labelled(lab.db, lab.user):
        note_hints(lab.db, lab.user, [run_id for run_id, _unused in sample])
    return study


def outcome_in_words(outcome: str) -> str:
    return pgettext("stratum", _OUTCOMES.get(outcome, outcome))


def narrowed(source: str, within: str) -> str:
    return pgettext("filter", "{runs} ({within})", runs=source, within=within) if within else source


def filter_in_words(study: Study, label_set: LabelSet | None = None) -> str:
    """Empty for a study of whole batches. `label_set` is the lab's, which has the labels' titles."""
    only, known = study.filter, label_set or study
    choices = [
        map(style_title, only.style),
        only.model,
        map(outcome_in_words, only.outcome),
        (
            pgettext("filter", "labelled {label}", label=known.mode(name).shown_title)
            if name
            else _("with no settled label")
            for name in only.label
        ),
        *([metadata_title(key, value) for of, value in only.metadata if of == key] for key in dict(only.metadata)),
        [_("holding “{text}”", text=one_line(only.text, 80))] if only.text.strip() else [],
    ]
    return _(", ").join(filter(None, map(_(" or ").join, choices)))


def without_hints(study: Study) -> Study:
    """For participants, whom its whole filter would tell what others have labelled or noted on every run."""
    return study.but(filter=study.filter.but(label=(), text=""))


def drawn_in_words(lab: Lab, study: Study) -> str:
    source = _(", ").join([*study.batches, *[_("runs in no batch")] * study.filter.loose])
    if study.picked:
        return _("Picked by hand from {source}, and not drawn at random", source=source)
    if lab.role != "owner":
        study = without_hints(study)
    within = filter_in_words(study, lab_set(lab) if study.filter.label else None)
    return _("From {source}, with seed {seed}", source=narrowed(source, within), seed=study.seed)


def pack_study(lab: Lab, name: str, batch: str, label_set: Sequence[Mode]) -> Study:
    """All of a pack's runs, under its authors' label set. Drawn again if runs have come back since."""
    study, sample = _draw_sample(lab, _empty_study(lab, name, [batch], PAPER_SIZE, DEFAULT_SEED), _eligible([batch]))
    study, stored = study.but(modes=tuple(label_set)), STUDIES.get(lab.db, name)
    if stored and not {mode.id for mode in label_set} <= stored.known.keys():
        raise LabError(
            _("The pack's labels need the name {name!r}, which another study has. Delete that study.", name=name)
        )
    if not stored or stored.sampled != study.sampled:
        put_study(lab.db, study, sample, lab.user, replace=True)
    return study


def studies(lab: Lab) -> dict[str, Study]:
    """Oldest first."""
    return STUDIES.all(lab.db)


def opening_study(lab: Lab) -> Study | None:
    """The newest study that a person made. With none, one of the recordings, which anyone's visit may make."""
    known = studies(lab)
    if made := [study for study in known.values() if not study.is_built_in]:
        return made[-1]
    if STARTER_STUDY not in known:
        empty = Study(
            name=STARTER_STUDY, batches=(RECORDED_BATCH,), seed=DEFAULT_SEED, size=None, modes=tuple(modes().values())
        )
        study, sample = _draw_sample(lab, empty, replace(_eligible(empty.batches), style=("cot", "react")))
        if sample:
            put_study(lab.db, study, sample, lab.user)
    return STUDIES.get(lab.db, STARTER_STUDY)


def study_named(lab: Lab, name: str) -> Study:
    """A name that it has had will do."""
    if (study := study_called(lab.db, name)) is None:
        raise LabError(
            _("There is no study {name!r}. Choose another, or make one on the Label page.", name=one_line(name, 80))
        )
    return study


def batch_sizes(lab: Lab) -> dict[str, int]:
    """How many runs a study could draw from each batch, Standard ones included."""
    counts = count_by(lab.db, _eligible(()), "batch")
    return dict(sorted((batch, runs) for (batch,), runs in counts.items() if batch is not None))


def _with_new_runs(lab: Lab, study: Study) -> Study:
    """Runs that the batch has gained go last, so that nobody's place moves. It gains the user's new labels too."""
    batches = study.batches
    study = follow_file(lab, study).but(batches=batches)
    places = {run_id: place for place, (run_id, _unused) in enumerate(members(lab.db, study.name))}
    # Standard runs that it has once drawn stay.
    has_standard = any(stratum.style == "standard" for stratum in study.strata)
    only = _eligible(batches) if has_standard else drawable(lab, RunFilter(batch=batches))
    if len(places) == study.sampled == count_runs(lab.db, only):
        STUDIES.update(lab.db, study.name, lambda stored: stored.but(batches=batches))
        return study
    study, sample = _draw_sample(lab, study, only)
    sample.sort(key=lambda member: places.get(member[0], len(places)))
    put_study(lab.db, study, sample, lab.user, replace=True)
    return study


def whole_batch_study(lab: Lab, batch: str) -> Study:
    """The study of every run in the batch that has something to read, made on first use."""
    fresh = _empty_study(lab, "All", [batch], None, DEFAULT_SEED).but(whole_batch=True)  # not translated
    only = drawable(lab, RunFilter(batch=[batch]))
    for number in count(1):
        # Found by a member, since the batch may have been renamed.
        holding = studies_holding(lab.db, list_runs(lab.db, only, limit=1)[0].id)
        made = [study for study in studies(lab).values() if study.whole_batch]
        for study in made:
            if study.name in holding or (study.batches == (batch,) and _still_of(lab, study, batch)):
                return _with_new_runs(lab, study.but(batches=(batch,)))
        name = english("All of {batch}", batch=batch)[: LONGEST_NAME - 6].strip() + (
            f" ({number})" if number > 1 else ""
        )
        study, sample = _draw_sample(lab, fresh.but(name=name), only)
        if put_study(lab.db, study, sample, lab.user):
            break
    return study


def _still_of(lab: Lab, study: Study, batch: str) -> bool:
    first = [run_id for run_id, _unused in members(lab.db, study.name)[:1]]
    return not first or bool(list_runs(lab.db, RunFilter(id=first, batch=[batch]), limit=1))


def progress(lab: Lab, study: Study) -> dict[str, AnnotatorProgress]:
    """How far each annotator has come. It tells nothing of which labels they gave."""
    return progress_by_annotator(lab.db, study.name)


def study_run_ids(lab: Lab, study: Study) -> list[str]:
    """In the order of labelling."""
    return [run_id for run_id, _unused in members(lab.db, study.name)]
