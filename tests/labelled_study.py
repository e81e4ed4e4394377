"""A small study whose figures can be worked by hand."""

from react_core.records.labels import Label
from react_core.services.labels.labelling import save_labels
from react_core.services.labels.studies import create_study
from react_core.store.runs import add_run
from tests.made_runs import DEATH, NOBEL, made_run, no_results

MARKUP = "<b>R&D</b> *x* [y] 5% $z$"
# Kappa is 0.5 within the wrong runs, 0 within the right ones, and 7/13 pooled.
WRONG = [("reasoning_loop",) * 2, ("reasoning_loop", "search_error"), ("search_error",) * 2, ("search_error",) * 2]
RIGHT = [("true_positive",) * 2, ("true_positive", "false_positive")]


def add_batch(lab, wrong=4, right=2, dataset="custom"):
    """The wrong runs come first, and loop."""
    runs = []
    for number in range(wrong + right):
        fields = {"text": f"Question {number} {MARKUP}?", "batch": "mine", "purpose": "batch"}
        loop = made_run(*[no_results("grave")] * 3, **fields)
        runs.append(loop if number < wrong else made_run(NOBEL, DEATH, answer="Sanremo", **fields))
        add_run(lab.db, runs[-1].but(question=runs[-1].question.but(dataset=dataset)))
    return [run.id for run in runs]


def give(lab, annotator, run_id, label, study="Pilot", **fields):
    save_labels(lab.as_user(annotator), [Label(run_id=run_id, annotator=annotator, label=label, study=study, **fields)])


def labelled_study(lab, second="second", dataset="custom"):
    run_ids = add_batch(lab, dataset=dataset)
    create_study(lab, "Pilot", ["mine"])
    for run_id, labels in zip(run_ids, WRONG + RIGHT, strict=True):
        for annotator, label in zip(("first", second), labels, strict=True):
            give(lab, annotator, run_id, label, step=2)
    return run_ids


def before_and_after(lab):
    """Two batches of 20 questions. Returns the ids of their 14 and 3 wrong runs."""
    wrong = {}
    for batch, failures in (("before", 14), ("after", 3)):
        for number in range(20):
            answer = "Oslo" if number < failures else "Sanremo"
            run = made_run(NOBEL, answer=answer, text=f"Question {number}?", batch=batch, purpose="batch")
            add_run(lab.db, run.but(question=run.question.but(dataset="hotpotqa")))
            wrong.setdefault(batch, []).extend([run.id] * (number < failures))
    return wrong
