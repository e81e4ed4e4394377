"""From counts of labelled runs to shares, and from a study's sample to all of its runs."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from react_core.analysis.intervals import Draw, Interval, design_effect, stratified
from react_core.analysis.paper import paper
from react_core.analysis.scores import question_mean
from react_core.common.language import N_, NP_
from react_core.common.plain_values import value_order
from react_core.records.label_set import Mode, shipped_modes, unknown_mode
from react_core.records.setups import Arm

OUTCOMES = ("wrong", "right", "unscored")
GROUPINGS = {
    "setup": N_("set-up"),
    "style": N_("style"),
    "model": N_("model"),
    "batch": N_("batch"),
    "prompt": N_("prompt"),
}
# The ids hold a space, which no label's id may. They are not translated.
ABSTAINED = Mode.model_construct(
    id="no suggestion", title=NP_("label no suggestion", "No suggestion"), fits="any", colour="#C5CAD3"
)
# Its id is not translated.
UNLISTED = Mode.model_construct(
    id="not in table", title=NP_("label not in table", "Not in the paper's table"), fits="any", colour="#8A93A0"
)


class Kind(NamedTuple):
    """What the runs that are counted together have in common."""

    style: str
    model: str
    """With its server, where two share the name."""
    outcome: str
    label: str | None
    step: int | None
    how: str | None = None
    """A key of settling.WAYS, or `skipped`."""
    stratum: int | None = None
    in_batch: bool = True
    """False for interactive runs and forks."""
    question: str = ""
    on_hotpotqa: bool = False
    """Whether the paper's Table 2 is about such questions."""
    value: str = ""
    """Of the metadata key that the count is split by."""
    setup: Arm | None = None
    """With no dataset, and with the settings that tell it from others written into its variant."""
    prompt: str = ""

    def group(self, by: str) -> str:
        """`by` is one of GROUPINGS, or METADATA and a key."""
        batch, _, _, model, variant, _ = self.setup or (None,) * 6
        if by == "setup":
            return "\0".join(each or "" for each in (self.style, batch, model, variant))
        return {"style": self.style, "model": self.model, "batch": batch or "", "prompt": self.prompt}.get(
            by, self.value
        )


Tally = Mapping[Kind, int]


@dataclass(frozen=True)
class Share:
    """One label among one group's labelled runs of one outcome."""

    group: str
    outcome: str
    mode: Mode
    count: int
    of: int
    labels: tuple[str, ...]
    """The labels that were counted; more than one where the paper's table folds them."""
    questions: int
    """How many the runs are of. They are the sample."""
    share: float | None
    """The mean of the label's share of each question's runs."""
    interval: Interval | None
    paper: float | None = None


@dataclass(frozen=True)
class Estimate:
    """One label among all the runs of one group that a study was drawn from."""

    group: str
    mode: Mode
    count: int
    labelled: int
    population: int
    share: float | None
    interval: Interval


def modes_in(tally: Tally, known: Iterable[Mode]) -> dict[str, Mode]:
    """The label set, then whatever else the runs were given."""
    modes = {mode.id: mode for mode in known}
    others = sorted({kind.label for kind in tally if kind.label} - modes.keys())
    return modes | {label: ABSTAINED if label == ABSTAINED.id else unknown_mode(label) for label in others}


class _QuestionSample:
    """The labelled runs of one group and outcome."""

    def __init__(self, questions: Iterable[Mapping[str, int]] = ()) -> None:
        # However many questions there are, their runs were labelled in few different ways.
        self.patterns = Counter(tuple(labels.items()) for labels in questions)
        self.labels = {label for pattern in self.patterns for label, _ in pattern}

    def share(self, group: str, outcome: str, mode: Mode, labels: tuple[str, ...], paper: float | None = None) -> Share:
        scores, count, of = Counter[float](), 0, 0
        for pattern, questions in self.patterns.items():
            hits, runs = sum(n for label, n in pattern if label in labels), sum(n for _, n in pattern)
            scores[hits / runs] += questions
            count, of = count + hits * questions, of + runs * questions
        share, interval = question_mean(scores) if scores else (None, None)
        return Share(group, outcome, mode, count, of, labels, scores.total(), share, interval, paper)


def _samples(tally: Tally, by: str) -> dict[tuple[str, str], _QuestionSample]:
    found: dict[tuple[str, str], dict[str, dict[str, int]]] = {}
    for kind, count in tally.items():
        if kind.label:
            labels = found.setdefault((kind.group(by), kind.outcome), {}).setdefault(kind.question, {})
            labels[kind.label] = labels.get(kind.label, 0) + count
    return {key: _QuestionSample(questions.values()) for key, questions in found.items()}


def shares(tally: Tally, modes: Mapping[str, Mode], by: str) -> list[Share]:
    """A label that fits an outcome is listed even at zero. Tied and unlabelled runs are in no denominator."""
    samples = _samples(tally, by)
    # A suggester's silence on a label is no evidence that the label is rare.
    suggested = any(kind.how == "suggested" for kind in tally)
    found = []
    for outcome in OUTCOMES:
        used = {label for (_, each), sample in samples.items() if each == outcome for label in sample.labels}
        for mode in modes.values():
            if used and (mode.id in used or (mode.fits == outcome and not suggested)):
                for group in sorted({group for group, _ in samples}, key=value_order):
                    found.append(
                        samples.get((group, outcome), _QuestionSample()).share(group, outcome, mode, (mode.id,))
                    )
    return found


def beside_paper(tally: Tally, modes: Mapping[str, Mode], by: str = "style") -> list[Share]:
    """ReAct and CoT on HotpotQA, by style or set-up, in the rows of the paper's Table 2.

    Labels with no row stay in the denominator, and a row that the label set lacks is left blank.
    """
    table = paper().modes
    comparable = {kind: n for kind, n in tally.items() if kind.on_hotpotqa and kind.style in table and kind.label}
    if not comparable or not any(mode.paper for mode in modes.values()):
        return []
    samples = _samples(comparable, by)
    styles = {
        group: style
        for style in table
        for group in sorted({kind.group(by) for kind in comparable if kind.style == style}) or [style]
    }
    found = []
    for outcome in OUTCOMES[:2]:
        rows = dict.fromkeys(row for halves in table.values() for row in halves[outcome])
        folded = {row: tuple(mode.id for mode in modes.values() if mode.paper == row) for row in rows}
        used = {label for (_, each), sample in samples.items() if each == outcome for label in sample.labels}
        rest = used.difference(*folded.values())
        listed = [(modes.get(row) or shipped_modes()[row], labels) for row, labels in folded.items()]
        listed += [(UNLISTED, tuple(sorted(others)))] if (others := rest - {ABSTAINED.id}) else []
        listed += [(ABSTAINED, (ABSTAINED.id,))] if ABSTAINED.id in rest else []
        for mode, labels in listed:
            for group, style in styles.items():
                ours = samples.get((group, outcome), _QuestionSample()) if labels else _QuestionSample()
                theirs = table[style][outcome].get(mode.id)
                found.append(ours.share(group, outcome, mode, labels, None if theirs is None else theirs / 100))
    return found


def estimates(
    tally: Tally, modes: Mapping[str, Mode], populations: Mapping[tuple[str, int], int], by: str
) -> list[Estimate]:
    """`populations` holds how many runs each group has in each stratum."""
    counts, questions = ({part: Counter[str]() for part in populations} for _ in range(2))
    for kind, count in tally.items():
        if kind.label and kind.stratum is not None:
            counts[kind.group(by), kind.stratum][kind.label] += count
            questions[kind.group(by), kind.stratum][kind.question] += count
    effects = {part: design_effect(each.values()) for part, each in questions.items()}
    used = {label for labels in counts.values() for label in labels}
    found = []
    for mode in modes.values():
        for group in sorted({group for group, _ in counts}) if used and (mode.id in used or mode.fits != "any") else ():
            draws = [
                Draw(labels[mode.id], labels.total(), populations[part], effects[part])
                for part, labels in counts.items()
                if part[0] == group
            ]
            hits, seen = round(sum(draw.hits for draw in draws)), round(sum(draw.seen for draw in draws))
            population = round(sum(draw.population for draw in draws))
            found.append(Estimate(group, mode, hits, seen, population, *stratified(draws)))
    return found


def fault_turns(tally: Tally, by: str) -> Counter[tuple[str, str, int | None]]:
    """Labelled wrong runs by group, label and the turn at fault."""
    turns = Counter[tuple[str, str, int | None]]()
    for kind, count in tally.items():
        if kind.label and kind.label != ABSTAINED.id and kind.outcome == "wrong":
            turns[kind.group(by), kind.label, kind.step] += count
    return turns
