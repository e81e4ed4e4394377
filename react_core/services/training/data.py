"""Splits the right runs by question, and turns them into examples."""

# not translated: the whole file, which only the command reaches.

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from react_core.common.errors import LabError
from react_core.common.language import N_
from react_core.envs.logged import log_of
from react_core.models.local import layout
from react_core.models.local.tokens import open_tokenizer
from react_core.models.local.tuned import Training, TrainingOptions, keys_of, read_training
from react_core.services.lab import Lab
from react_core.services.transfer.finetuning import ExportSummary, FinetuneOptions, part_of, right_runs
from react_core.styles.catalog import style_title
from react_core.styles.tuned import prompt_to_train, same_turns
from react_core.trace import NO_QUESTION, Prompt, Record, Run, Tuning, stable_id
from react_core.training.examples import TrainingExample, Unteachable, examples_of, turns_of
from react_core.training.schedule import PASSES, steps_a_pass

_LOGS = "runs with another agent's prompt and tools, which only `export finetune` takes"


class Examples(Record):
    train: list[TrainingExample]
    validation: list[TrainingExample]
    end: int
    """The token that ends a text."""


def chosen_runs(lab: Lab, options: TrainingOptions, summary: ExportSummary) -> list[Run]:
    """Act learns from ReAct's runs where it has none of its own."""
    lab.require_owner(N_("train a model"))
    chosen = FinetuneOptions(
        options.batch, (options.style,), options.false_positives, options.repaired, options.held_out
    )
    runs = list(right_runs(lab, chosen, summary))
    if not runs and options.style == "act":
        runs = list(right_runs(lab, replace(chosen, styles=("react",)), summary))
    if not runs:
        raise LabError(
            f"There is no right {style_title(options.style)} run to train on. "
            "Choose another --style or --name, or fetch the pack hotpotqa-runs."
        )
    return runs


def _with_prompts(runs: list[Run], style: str, left_out: Counter[str]) -> Iterator[tuple[Run, Prompt]]:
    """Runs of one task with the same actions get one prompt, so that the tuned model's is never in doubt."""
    used: list[tuple[str, Prompt]] = []
    for run in runs:
        if run.question.text.startswith(NO_QUESTION) or not run.steps:
            left_out["runs with no question or no turn"] += 1
        elif log_of(run):
            left_out[_LOGS] += 1
        else:
            try:
                prompt = prompt_to_train(run, style)
            except LabError:
                left_out["runs of a task that cannot be played here"] += 1
                continue
            alike = (each for task, each in used if task == run.question.task and same_turns(each, prompt))
            if (first := next(alike, None)) is None:
                used.append((run.question.task, prompt))
            yield run, first or prompt


def _end_token(base: Path) -> int:
    ends = layout.read_config(base).get("eos_token_id", [])
    if not isinstance(end := next(iter(ends), None) if isinstance(ends, list) else ends, int):
        raise layout.unsupported(base, f"its {layout.CONFIG_FILE} gives no eos_token_id")
    return end


def prepare(runs: list[Run], options: TrainingOptions, base: Path, left_out: Counter[str]) -> tuple[Training, Examples]:
    try:
        tokenizer = open_tokenizer(base)
    except Exception as error:  # The library has no class for its errors.
        raise layout.unsupported(base, f"its {layout.TOKENIZER_FILE} cannot be read") from error
    context = layout.read_config(base)["max_position_embeddings"]
    examples, counts = Examples(train=[], validation=[], end=_end_token(base)), Counter[str]()
    seen, questions, prompts = set[str](), set[str](), dict[tuple[str, Prompt], None]()
    for run, prompt in _with_prompts(runs, options.style, left_out):
        try:
            turns = list(turns_of(run, options.style, prompt))
        except Unteachable:
            turns = []
        own = examples_of(turns, tokenizer, examples.end)
        if not own:
            left_out["runs with a turn that the lab would read otherwise, such as an action that it lacks"] += 1
        elif len(own[-1].input_ids) > context:
            left_out[f"runs longer than the model's {context:,} tokens"] += 1
        elif (digest := stable_id(turns)) in seen:
            left_out["duplicates"] += 1
        else:
            seen.add(digest)
            counts[part := part_of(run.question, options.held_out)] += 1
            getattr(examples, part).extend(own)
            if part == "train":
                questions |= keys_of(run.question)
                prompts[run.question.task, prompt] = None
    if not examples.train:
        reasons = "; ".join(f"{what}: {count:,}" for what, count in (+left_out).items())
        cure = "Hold out a smaller share." if examples.validation else f"Left out, {reasons}."
        raise LabError(f"No run is left to train on. {cure}")
    earlier = read_training(base)
    steps = options.steps or PASSES * steps_a_pass(len(examples.train))
    tuning = Tuning(
        id=stable_id(options.base, earlier and earlier.tuning.id, steps, examples.train),
        base=earlier.tuning.base if earlier else options.base,
        style=options.style,
        prompts=tuple(prompts),
    )
    training = Training(
        options=options,
        tuning=tuning,
        questions=frozenset(questions) | (earlier.questions if earlier else frozenset()),
        runs=counts["train"],
        held_out_runs=counts["validation"],
        left_out=+left_out,
        from_react=options.style == "act" and runs[0].setup.style == "react",
        steps=steps,
        tokens=sum(len(each.input_ids) for each in examples.train),
    )
    return training, examples
