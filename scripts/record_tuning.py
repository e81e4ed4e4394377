"""Remakes data/recordings/tuned: `python scripts/record_tuning.py`.

It fine-tunes SmolLM2-135M in four styles on the right runs of hotpotqa-runs, and runs each beside the prompted base:
on hotpotqa-offline, of which only the figures are kept, and on the starter questions. It needs the extra `train`,
`react-lab fetch hotpotqa-runs hotpotqa-offline`, and under two hours of one core. Stopped, it resumes.
"""

import csv
import sys
from collections.abc import Iterator, Sequence

from record import as_recorded

from react_core.cli.training_progress import TrainingProgress
from react_core.common.errors import LabError
from react_core.common.paths import home
from react_core.common.progress import SILENT
from react_core.datasets.catalog import open_dataset
from react_core.exporters.native import to_line
from react_core.files.tables import markdown_table
from react_core.models.local.tuned import TrainingOptions
from react_core.models.registry import choose_model
from react_core.services.batches.plans import Plan, run_batch
from react_core.services.batches.presets import preset_named, setups_of
from react_core.services.lab import Lab, open_lab
from react_core.services.reports import tuning_tables
from react_core.services.reports.tuning_tables import RECORDED_BASE, RECORDED_RESULTS
from react_core.services.runs.recordings import TUNED_BATCH
from react_core.services.training.tuning import train
from react_core.styles.tuned import TRAINABLE
from react_core.trace import ModelSpec, Run, Setup, stable_id


def tuned(lab: Lab, style: str) -> ModelSpec:
    folder = home() / "tuned" / f"tuned-{style}"
    train(lab, TrainingProgress(), TrainingOptions(batch="hotpotqa-runs", style=style, base=RECORDED_BASE), folder)
    return choose_model("local", str(folder))


def runs_on(lab: Lab, dataset: str, models: Sequence[ModelSpec]) -> list[Run]:
    setups = setups_of(preset_named("figure-3").arms, models, Setup(model=models[0]))
    indices = tuple(range(len(open_dataset(dataset))))
    plan = Plan(name=f"figure-3-{dataset}", dataset=dataset, indices=indices, setups=setups)
    runs: list[Run] = []
    if run_batch(lab, SILENT, plan, on_run=runs.append).paused:
        raise LabError("Some runs were paused. Run the script again.")
    return runs


def figures_of(runs: list[Run]) -> Iterator[tuple[object, ...]]:
    yield "style", "method", "question", "right", "broken", "tokens", "seconds"
    for run in runs:
        replies = [call.reply for call in run.calls]
        tokens = sum((reply.input_tokens or 0) + (reply.output_tokens or 0) for reply in replies)
        method, broken = "tuned" if run.setup.model.tuning else "prompted", any(s.broke_format for s in run.steps)
        seconds = round(sum(reply.seconds for reply in replies), 3)
        yield run.setup.style, method, run.question.index, int(bool(run.em)), int(broken), tokens, seconds


def shipped(run: Run) -> Run:
    """With the model's title in place of its folder on this computer."""
    model = run.setup.model.but(name=run.setup.model.title)
    steps = [step.but(calls=tuple(call.but(model=model) for call in step.calls)) for step in run.steps]
    style = f"tuned-{run.setup.style}" if model.tuning else run.setup.style
    return run.but(
        id=stable_id(TUNED_BATCH, run.question.dataset, run.question.index, style),
        setup=run.setup.but(model=model),
        steps=tuple(map(as_recorded, steps)),
        batch=TUNED_BATCH,
        recorded=True,
        created_by="",
    )


def main() -> None:
    lab = open_lab()
    models = [choose_model("local", RECORDED_BASE), *(tuned(lab, style) for style in TRAINABLE)]
    RECORDED_RESULTS.parent.mkdir(exist_ok=True)
    runs = runs_on(lab, RECORDED_RESULTS.stem, models)
    with RECORDED_RESULTS.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(figures_of(runs))
    for table in (tuning_tables.tuning_table, tuning_tables.tuning_cost_table):
        print(markdown_table(table(tuning_tables.recorded_pairs())), flush=True)
    lines = [to_line(shipped(run)) + "\n" for run in runs_on(lab, "starter", models)]
    RECORDED_RESULTS.with_name("runs.jsonl").write_text("".join(lines), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    try:
        main()
    except LabError as error:
        sys.exit(str(error))
