"""The paper's Figure 3: each style prompted and fine-tuned."""

import csv
import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from react_core.analysis.paired import LEVEL, holm
from react_core.analysis.scores import Mean
from react_core.analysis.tuning import Measured, Performance, TuningEffect, tuning_effect
from react_core.common.language import N_, NP_, _, pgettext
from react_core.files.tables import Field, Row, Table, figure, percent
from react_core.records.filters import RunFilter
from react_core.records.setups import Arm
from react_core.services.lab import Lab
from react_core.services.reports.arms import variants_among
from react_core.services.reports.comparing import p_value, points, points_range, sides_of, significance
from react_core.services.reports.results import Result
from react_core.services.reports.score_tables import mean_cells
from react_core.services.runs.recordings import ON_DEMAND, RECORDINGS, TUNED_BATCH
from react_core.store.results import run_measures
from react_core.styles.catalog import STYLES, style_title
from react_core.styles.variants import variant_title

METHODS = {"prompted": NP_("method", "Prompted"), "tuned": NP_("method", "Fine-tuned")}
RECORDED_RESULTS = RECORDINGS / ON_DEMAND[TUNED_BATCH] / "hotpotqa-offline.csv"
"""A row a run, with no text, since the questions and articles are other people's."""
RECORDED_BASE = "SmolLM2-135M-Instruct"


@dataclass(frozen=True)
class TunedPair:
    head: dict[str, Any]
    """The dataset, the style, both models, and the `name` that tells it from the other pairs."""
    effect: TuningEffect


def is_tuned(arm: Arm) -> bool:
    return "base" in json.loads(arm.settings)


def _is_limit(part: str) -> bool:  # not translated: as `Setup.variant` words them.
    return part.endswith(" turns") or part.startswith("no ")


def _conditions(arm: Arm) -> tuple[object, ...]:
    """All but the model and its prompt, which are what training changes."""
    apart = ("base", "training", "prompt")
    settings = {name: each for name, each in json.loads(arm.settings).items() if name.partition(":")[0] not in apart}
    return settings, list(filter(_is_limit, arm.variant.split(", ")))


def _measured(lab: Lab, arm: Arm) -> list[Measured]:
    rows = run_measures(lab.db, arm.runs)
    return [Measured(f"{key}/{gold}/{index}", *figures) for key, gold, index, *figures in rows]


def _prompt_name(arm: Arm) -> str:
    """Empty for the default."""
    return ", ".join(part for part in arm.variant.split(", ") if not _is_limit(part))


def _against_base(lab: Lab, tuned: Arm) -> tuple[Arm, TuningEffect] | None:
    """The base's set-ups rank by the same batch, the default prompt, the questions in common, and then age."""
    only = RunFilter(dataset=[tuned.dataset], style=[tuned.style], model=[json.loads(tuned.settings)["base"]])
    alike = [arm for arm in sides_of(lab, only) if not is_tuned(arm) and _conditions(arm) == _conditions(tuned)]
    own, theirs = _measured(lab, tuned), {arm: _measured(lab, arm) for arm in alike}
    questions = {run.question for run in own}
    common = {arm: len(questions & {run.question for run in runs}) for arm, runs in theirs.items()}
    ranks = {arm: (arm.batch == tuned.batch, not _prompt_name(arm), count) for arm, count in common.items() if count}
    best = max(ranks, key=ranks.__getitem__, default=None)
    return (best, tuning_effect(theirs[best], own)) if best else None


def tuned_pairs(lab: Lab, results: Sequence[Result]) -> list[TunedPair]:
    """A tuned set-up is left out until its base has been run on some of the same questions."""
    lab.require_owner(N_("see an experiment's results"))
    arms = sorted((each.arm for each in results if is_tuned(each.arm)), key=lambda arm: list(STYLES).index(arm.style))
    variants, pairs = variants_among(arms), []
    for arm in arms:
        if found := _against_base(lab, arm):
            peers = [each for each in arms if (each.dataset, each.style) == (arm.dataset, arm.style)]
            told = {"model": arm.model, "batch": arm.batch, "variant": variant_title(variants[arm])}
            parts = [text for part, text in told.items() if len({getattr(each, part) for each in peers}) > 1]
            parts = parts or [told["variant"]] * (len(peers) > 1)
            head = {"dataset": arm.dataset, "style": arm.style, "model": arm.model, "base": found[0].model}
            if prompt := _prompt_name(found[0]):
                parts.append(_("against the prompt {name}", name=prompt))
            head["name"] = " · ".join(filter(None, [style_title(arm.style), *parts]))
            pairs.append(TunedPair(head | {"batch": arm.batch, "prompted_batch": found[0].batch}, found[1]))
    return pairs


@cache
def recorded_pairs() -> list[TunedPair]:
    runs: defaultdict[str, defaultdict[str, list[Measured]]] = defaultdict(lambda: defaultdict(list))
    with RECORDED_RESULTS.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            figures = row["right"] == "1", row["broken"] == "1", int(row["tokens"]), float(row["seconds"])
            runs[row["style"]][row["method"]].append(Measured(row["question"], *figures))
    head = {"dataset": RECORDED_RESULTS.stem, "base": RECORDED_BASE}
    return [
        TunedPair(head | {"style": style, "name": style_title(style)}, tuning_effect(own["prompted"], own["tuned"]))
        for style, own in runs.items()
    ]


def _name_fields(pairs: Sequence[TunedPair]) -> list[Field]:
    varied = [Field("dataset", _("Dataset")), Field("base", _("Base model"))]
    return [Field("name", _("Style")), *(each for each in varied if len({pair.head[each.key] for pair in pairs}) > 1)]


def _with_interval(show: Callable[[float], str]) -> Callable[[Mean], str]:
    def shown(mean: Mean) -> str:
        low, high = map(show, mean.interval)
        return pgettext("mean", "{mean} ({low}–{high})", mean=show(mean.value), low=low.removesuffix("%"), high=high)

    return shown


def _plain(row: Row) -> Row:
    plain = dict(row)
    for key, mean in row.items():
        if isinstance(mean, Mean):
            plain |= mean_cells(key, mean)
    return plain


def tuning_table(pairs: Sequence[TunedPair]) -> Table:
    corrected = holm([pair.effect.test.p for pair in pairs])
    rows = [
        pair.head
        | {"questions": test.questions, "prompted": pair.effect.prompted.right, "tuned": pair.effect.tuned.right}
        | {"gained": test.cells["first_only"], "lost": test.cells["second_only"], "difference": test.difference}
        | {"interval": test.interval, "p": test.p, "p_holm": p_holm, "significant": p_holm < LEVEL}
        for pair, p_holm in zip(pairs, corrected, strict=True)
        for test in [pair.effect.test]
    ]
    fields = [
        *_name_fields(pairs),
        figure("questions", pgettext("count", "Questions")),
        *(figure(key, pgettext("method", title), _with_interval(percent)) for key, title in METHODS.items()),
        *(figure("gained", pgettext("count", "Gained")), figure("lost", pgettext("count", "Lost"))),
        *(figure("difference", _("Difference"), points), figure("interval", _("95% interval"), points_range)),
        figure("p", "p", p_value),
        *([figure("p_holm", _("Holm's p"), p_value)] if len(rows) > 1 else []),
        Field("significant", pgettext("column", "Lead"), significance),
    ]
    notes = [
        _(
            "Each pair is scored on its common questions, none of which the model was trained on. The difference is "
            "fine-tuned less prompted, in percentage points, and p is from the exact McNemar test, or with repeats the "
            "sign-flip test. Not significant does not mean equal."
        )
    ]
    heads = [pair.head for pair in pairs if pair.head.get("prompted_batch") != pair.head.get("batch")]
    if elsewhere := sorted({head["prompted_batch"] for head in heads}):
        notes.append(_("Prompted runs are also taken from: {names}.", names=", ".join(elsewhere)))
    return Table("fine_tuning", _("Prompted against fine-tuned"), fields, rows, notes, list(map(_plain, rows)))


def _used(performance: Performance) -> dict[str, Mean | None]:
    return {name: getattr(performance, name) for name in ("broken", "tokens", "seconds")}


def tuning_cost_table(pairs: Sequence[TunedPair]) -> Table:
    rows = [pair.head | {"method": key} | _used(getattr(pair.effect, key)) for pair in pairs for key in METHODS]
    fields = [
        *_name_fields(pairs),
        Field("method", pgettext("column", "Method"), lambda key: pgettext("method", METHODS[key])),
        figure("broken", _("Any broken turn"), _with_interval(percent)),
        figure("tokens", pgettext("count", "Tokens"), _with_interval("{:,.0f}".format)),
        figure("seconds", pgettext("count", "Seconds"), _with_interval("{:,.2f}".format)),
    ]
    notes = [
        _(
            "Means for one run, with 95% intervals. A broken turn is a reply that could not be read, or an invalid "
            "action. Tokens count the whole prompt at every call, though a local model reads its examples only once."
        )
    ]
    return Table("fine_tuning_costs", _("Format errors and cost"), fields, rows, notes, list(map(_plain, rows)))
