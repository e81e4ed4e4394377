"""A judge beside the rules, on a sample of the model-labelled runs: `python -m benchmarks.judge`.

It fetches `hotpotqa-runs`, and needs `react-lab fetch local-model`. Replies are kept in judge.db under REACT_LAB_HOME,
so it resumes where it was stopped. `--trial N` judges N runs from outside the sample, for work on the prompt.
"""

import argparse
import sys
from collections.abc import Sequence

from sqlalchemy.engine import URL

from react_core.analysis.judge import JudgeExample, judge, label_in, request_for
from react_core.analysis.judge_scores import LabelPair, Rate, agrees, rate, score_judge
from react_core.common.paths import home, make_folder
from react_core.common.progress import SILENT
from react_core.models.registry import choose_model
from react_core.records.label_set import shipped_modes
from react_core.services.lab import Lab
from react_core.services.labels.model_labels import model_labelled
from react_core.services.labels.suggesting import rule_suggestions
from react_core.services.runs.recordings import seed_recordings
from react_core.services.runs.stepping import model_for
from react_core.services.transfer.downloads import fetch_pack
from react_core.store.database import Database
from react_core.store.runs import load_runs
from react_core.store.upgrade import upgrade
from react_core.trace import stable_id

SEED, PACK = 233, "hotpotqa-runs"
SAMPLED = {"wrong": 12, "right": 4}
"""Of each set and style, which makes 64."""


def drawn(lab: Lab) -> tuple[list[JudgeExample], list[JudgeExample]]:
    """The sample, and the labelled runs of other questions. Both are shuffled."""
    if PACK not in model_labelled(lab):
        fetch_pack(lab, SILENT, PACK)
    strata: dict[tuple[str, int], list[JudgeExample]] = {}
    for name, found in model_labelled(lab).items():
        for run in load_runs(lab.db, list(found.runs)):
            place, given = found.runs[run.id]
            strata.setdefault((name, place), []).append(JudgeExample(run, given.label, given.step, given.reason))

    def shuffled(some: Sequence[JudgeExample], salt: str) -> list[JudgeExample]:
        return sorted(some, key=lambda each: stable_id(SEED, salt, each.run.id[:16]))

    sample = [each for some in strata.values() for each in shuffled(some, "draw")[: SAMPLED[some[0].run.outcome]]]
    asked = {each.run.question.key for each in sample}
    rest = [each for some in strata.values() for each in some if each.run.question.key not in asked]
    return shuffled(sample, "order"), shuffled(rest, "order")


def in_words(found: Rate) -> str:
    interval = " ({:.0%}, {:.0%} to {:.0%})".format(found.share, *found.interval) if found.interval else ""
    return f"{found.count} of {found.of}{interval}"


def show(name: str, verdicts: Sequence[LabelPair]) -> None:
    score = score_judge(verdicts)
    kappa = score.kappa.note or f"{score.kappa.coefficient:.2f}"
    kappa += " ({:.2f} to {:.2f})".format(*score.kappa.interval) if score.kappa.interval else ""
    print(f"\n{name}: agreed on {in_words(rate(verdicts, agrees))}; abstained on {score.abstained.count}")
    print(f"Where it spoke: {in_words(score.agreed)}; kappa {kappa}")
    for label, precision in score.precision.items():
        print(f"  {label:<16} precision {in_words(precision):<32} recall {in_words(score.recall[label])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trial", type=int, default=0)
    parser.add_argument("--examples", type=int, default=8)
    parser.add_argument("--backend", default="local")
    parser.add_argument("--model")
    parser.add_argument("--base-url")
    options = parser.parse_args()
    db = Database(URL.create("sqlite", database=str(make_folder(home()) / "judge.db")))
    upgrade(db)
    seed_recordings(db)
    lab, modes = Lab(db, user=""), list(shipped_modes().values())
    model = model_for(lab, choose_model(options.backend, options.model, options.base_url))
    sample, rest = drawn(lab)
    right, wrong = ([each for each in rest if each.run.outcome == outcome] for outcome in ("right", "wrong"))
    examples = right[: options.examples // 4] + wrong[: options.examples - options.examples // 4]
    if options.trial:
        sample = wrong[::-1][: options.trial]
    by_rules = rule_suggestions(lab, [each.run for each in sample])
    found: dict[str, list[LabelPair]] = {}
    # One outcome after the other, so that each prefix is read once.
    for number, each in enumerate(sorted(sample, key=lambda each: each.run.outcome, reverse=True), 1):
        reply = model.complete(request_for(each.run, model.spec, modes, examples))
        judged, ruled = judge(each.run, model, modes, examples).label, by_rules[each.run.id].label
        said = {
            "Judge": judged,
            "Judge, with quotations unchecked": label_in(reply.text, each.run, modes),
            "Rules": ruled,
            "Rules, then the judge": ruled or judged,
        }
        for name, label in said.items():
            found.setdefault(name, []).append(LabelPair(each.run.question.key, each.label, label))
        cost = (
            f"{reply.input_tokens} in, {reply.cached_tokens} cached, {reply.output_tokens} out, {reply.seconds:.0f} s"
        )
        line = f"{number}/{len(sample)} {each.run.setup.style} {each.label}: judge {judged}, rules {ruled}; {cost}"
        print(f"{line}; {reply.text!r}", file=sys.stderr, flush=True)
    print(f"{model.spec.name} with {len(examples)} examples, on {len(sample)} runs. The reference is model-labelled.")
    for name, verdicts in found.items():
        show(name, verdicts)


if __name__ == "__main__":
    main()
