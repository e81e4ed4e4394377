"""The runs that a lesson has everyone label, and their labels beside the room's and the paper's."""

from collections import Counter
from dataclasses import dataclass

from react_core.analysis.agreement import Agreement, Revision, alpha, independent_votes
from react_core.analysis.paper import paper
from react_core.common.errors import LabError
from react_core.common.language import N_, _
from react_core.common.names import person_key
from react_core.files.tables import Field, Table, figure
from react_core.lessons.files import glossary
from react_core.lessons.records import Lesson
from react_core.records.label_set import Mode, modes, shipped_modes
from react_core.records.set_revisions import default_set
from react_core.records.studies import Stratum, Study
from react_core.services.lab import Lab
from react_core.services.lessons.lesson_progress import run_named, study_name
from react_core.services.workshop.limits import reveal_study, revealed_studies
from react_core.services.workshop.room_stage import send_to_labels
from react_core.store.hints import note_hints
from react_core.store.labels import labels_of
from react_core.store.studies import STUDIES, members, put_study
from react_core.styles.catalog import style_title
from react_core.trace import Run


def _runs(lab: Lab, lesson: Lesson) -> list[Run]:
    named = (run_named(lab, name) for name in lesson.runs_to_label)
    return list({run.id: run for run in named}.values())


def lesson_study(lab: Lab, lesson: Lesson) -> tuple[Study, list[str]]:
    """It follows from the lesson's file alone: so anyone's visit may make it, and it is the same on every computer."""
    runs, name = _runs(lab, lesson), study_name(lesson)
    if unfinished := [run.id for run in runs if not run.done]:
        raise LabError(
            _("The run {run} has not ended, so it can't be labelled. Take it out of the lesson.", run=unfinished[0])
        )
    kinds = [(run.setup.style, run.outcome if run.em is not None else "unscored") for run in runs]
    sizes = Counter(kinds)
    sample = [(run.id, list(sizes).index(kind)) for run, kind in zip(runs, kinds, strict=True)]
    study = STUDIES.get(lab.db, name)
    if study is None or members(lab.db, name) != sample:
        # Picked by hand, these runs stand for themselves and not for their batches.
        strata = tuple(Stratum(style=style, outcome=end, population=n, sampled=n) for (style, end), n in sizes.items())
        batches = tuple(sorted({run.batch for run in runs if run.batch}))
        study = Study(name=name, batches=batches, seed=0, size=None, modes=tuple(modes().values()), strata=strata)
        put_study(lab.db, study, sample, lab.user, replace=True)
    return study, [run.id for run in runs]


def labels_shown(lab: Lab, lesson: Lesson) -> bool:
    return study_name(lesson) in revealed_studies(lab)


def show_labels(lab: Lab, lesson: Lesson, shown: bool) -> None:
    lab.require_owner(N_("show everyone's labels"))
    reveal_study(lab, study_name(lesson), shown=shown)
    if shown:
        send_to_labels(lab, lesson)


@dataclass(frozen=True)
class Labelled:
    run: Run
    mine: Mode | None
    everyones: Counter[Mode]
    """Empty until the host shows them."""


def gathered(lab: Lab, lesson: Lesson) -> tuple[list[Labelled], Agreement | None]:
    """Seeing everyone's labels is a hint, so a label that is changed afterwards stays out of the agreement."""
    runs, name, shown = _runs(lab, lesson), study_name(lesson), labels_shown(lab, lesson)
    histories = labels_of(lab.db, [run.id for run in runs], history=True)
    found, votes, label_set = [], [], STUDIES.get(lab.db, name) or default_set()
    for run in runs:
        history = [each for each in histories.get(run.id, ()) if each.study == name and not each.adjudication]
        standing = {person_key(each.annotator): label_set.mode(each.label) if each.label else None for each in history}
        everyones = Counter(label for label in standing.values() if label and shown)
        found.append(Labelled(run, standing.get(person_key(lab.user)), everyones))
        revisions = (Revision(*(getattr(each, field) for field in Revision._fields)) for each in history)
        votes.append(independent_votes(revisions)[0])
    note_hints(lab.db, lab.user, [each.run.id for each in found if each.everyones])
    questions = [run.question.key for run in runs]
    return found, alpha(votes, questions) if shown and any(len(each) > 1 for each in votes) else None


def run_table(labelled: list[Labelled]) -> Table:
    glosses = glossary()

    def question(text: str) -> str:
        return _("{text} (translation: {gloss})", text=text, gloss=glosses[text]) if text in glosses else text

    rows = [
        {
            "question": question(each.run.question.text),
            "style": style_title(each.run.setup.style),
            "answer": each.run.answer,
            "you": each.mine and each.mine.shown_title,
            "everyone": _(", ").join(f"{n} × {mode.shown_title}" for mode, n in each.everyones.most_common()),
        }
        for each in labelled
    ]
    titles = {
        "question": _("Question"),
        "style": _("Style"),
        "answer": _("Answer"),
        "you": _("You"),
        "everyone": _("Everyone"),
    }
    return Table("lesson_runs", _("Run by run"), [Field(key, title) for key, title in titles.items()], rows)


def _share(labels: Counter[Mode], row: str) -> str | None:
    count = sum(n for mode, n in labels.items() if mode.paper == row)
    return _("{n} of {total}", n=count, total=labels.total()) if labels else None


def paper_table(labelled: list[Labelled]) -> Table:
    """Table 2's rows, each within the right or the wrong runs of one style."""
    shown, rows = any(each.everyones for each in labelled), []
    for style, halves in paper().modes.items():
        for outcome, shares in halves.items():
            half = [each for each in labelled if (each.run.setup.style, each.run.outcome) == (style, outcome)]
            mine = Counter(each.mine for each in half if each.mine)
            everyones = sum((each.everyones for each in half), Counter[Mode]())
            rows += [
                {
                    "runs": _("{style}, right", style=style_title(style))
                    if outcome == "right"
                    else _("{style}, wrong", style=style_title(style)),
                    "label": shipped_modes()[row].shown_title,
                    "paper": f"{share:.0f}%",
                }
                | {"you": _share(mine, row), "everyone": _share(everyones, row) if shown else ""}
                for row, share in shares.items()
                if half
            ]
    fields = [Field("runs", _("Runs")), Field("label", _("Label"))]
    fields += [figure("you", _("You"), str), figure("everyone", _("Everyone"), str), figure("paper", _("Table 2"), str)]
    note = _(
        "The paper labelled runs of {model} on HotpotQA. As there, a loop counts as a reasoning error.",
        model=paper().model,
    )
    return Table("lesson_modes", _("Beside the paper"), fields, rows, [note])
