"""Scores as tables and charts, for the page and the report alike."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from react_core.analysis.paper import paper
from react_core.analysis.scores import Mean, pass_at, pass_hat
from react_core.common.language import N_, NP_, _, pgettext
from react_core.common.plain_values import value_order
from react_core.files.tables import Bar, Chart, Field, Row, Table, decimal, figure, percent, percent_range
from react_core.models.registry import model_title
from react_core.records.filters import metadata_title
from react_core.scoring.scorers import SCORER_TITLES
from react_core.services.reports.results import Questions, Result, Split
from react_core.styles.catalog import CLOSED_BOOK, STYLES, style_title
from react_core.styles.variants import variant_title
from react_core.trace import Run

INTERVALS = N_("Each question counts once, however often it was run, and intervals treat the questions as the sample.")
_COLOURS = ("#7C8494", "#E69F00", "#D55E00", "#56B4E9", "#0072B2", "#009E73", "#CC79A7", "#7B5EA7", "#8C6D4F")
_APART = {
    "unscored": N_("Unscored"),
    "unfinished": N_("Unfinished"),
    "touched": N_("Edited or played"),
    "overruled": N_("Ours differs"),
    "reused": N_("Reused replies"),
    "hidden_thinking": N_("Hidden thinking"),
}

# Those of the shipped datasets.
_KINDS = (
    *(NP_("kind", "bridge"), NP_("kind", "comparison"), NP_("kind", "put"), NP_("kind", "clean")),
    *(NP_("kind", "heat"), NP_("kind", "cool"), NP_("kind", "examine"), NP_("kind", "two-object")),
    *(NP_("kind", "beauty"), NP_("kind", "electronics"), NP_("kind", "fashion")),
    *(NP_("kind", "garden"), NP_("kind", "grocery")),
)


def kind_title(kind: str) -> str:
    return pgettext("kind", kind) if kind in _KINDS else kind


def score_of(share: float, questions: int) -> str:
    return pgettext("score", "{share} of {questions:,}", share=percent(share), questions=questions)


def _setup_fields() -> list[Field]:
    return [
        *(Field("batch", _("Batch")), Field("dataset", _("Dataset")), Field("style", _("Style"), style_title)),
        *(Field("model", _("Model"), model_title), Field("variant", pgettext("column", "Variant"), variant_title)),
    ]


def style_colour(style: str) -> str:
    return _COLOURS[list(STYLES).index(style) % len(_COLOURS) if style in STYLES else 0]


def arm_fields(rows: Sequence[Row]) -> list[Field]:
    """The columns that tell the rows apart."""
    varied = [name for name in ("batch", "dataset", "model") if len({row[name] for row in rows}) > 1]
    return [each for each in _setup_fields() if each.key in (*varied, "style", "variant")]


def mean_cells(key: str, mean: Mean | None, interval: str = "") -> dict[str, Any]:
    return {key: mean and mean.value, interval or f"{key}_interval": mean and mean.interval}


def _benchmark(result: Result) -> str:
    """The paper's dataset that these questions are from. Empty for any others."""
    found = {run.question.benchmark or "" for run in result.examples}
    return found.pop() if len(found) == 1 else ""


def paper_score(result: Result) -> float | None:
    """A variant, such as one with fewer turns, has no figure in the paper."""
    quoted = paper().scores.get(_benchmark(result), {}).get(result.arm.style)
    return round(quoted / 100, 4) if quoted is not None and result.arm.variant in ("", "paper") else None


def _measures(questions: Questions) -> dict[str, Any]:
    score, reward = mean_cells("em", questions.score, "interval"), mean_cells("reward", questions.reward)
    return {"questions": questions.count} | score | reward


def _measure_fields(rows: Sequence[Row]) -> list[Field]:
    score = [figure("em", _("Success rate"), percent), figure("interval", _("95% interval"), percent_range)]
    reward = [figure("reward", _("Mean reward"), percent), figure("reward_interval", _("95% interval"), percent_range)]
    return score + reward if any(row["reward"] is not None for row in rows) else score


def _scoring(result: Result) -> dict[str, Any]:
    scorers = sorted({row.scorer or "label" for row in result.endings})
    return {"scored_by": scorers} | {
        name: int(result.total(name)) for name in ("overruled", "hidden_thinking", "calls", "reused")
    }


def _scorer_titles(scorers: Sequence[str]) -> str:
    return _listed(_(SCORER_TITLES[name]) if name in SCORER_TITLES else _("a person's label") for name in scorers)


def _scoring_notes(rows: Sequence[Row]) -> list[str]:
    notes = [_("Scored by {scorer}.", scorer=_scorer_titles(only))] if len(only := _scorers_in(rows)) == 1 else []
    if any(row["overruled"] for row in rows):
        notes.append(_("Ours differs: runs that our scorer would judge otherwise. The source's verdict stands."))
    if any(row["hidden_thinking"] for row in rows):
        notes.append(_("Hidden thinking: runs in which the model reasoned outside the trace, whatever their style."))
    if reused := sum(row["reused"] for row in rows):
        calls = sum(row["calls"] for row in rows)
        notes.append(
            _(
                "Replies reused from the recordings or the cache, with no call: {reused:,} of {calls:,}.",
                reused=reused,
                calls=calls,
            )
        )
    return notes


def _scorers_in(rows: Sequence[Row]) -> list[str]:
    return sorted({name for row in rows for name in row["scored_by"]})


def score_table(results: Sequence[Result], notes: Sequence[str] = ()) -> Table:
    rows = [
        each.counts
        | each.head
        | _scoring(each)
        | {"scored": each.counts["right"] + each.counts["wrong"], "paper": paper_score(each)}
        | _measures(each.questions)
        for each in results
    ]
    optional = [figure("f1", "F1", decimal), figure("paper", _("In the paper"), percent)]
    fields = [
        *(*_setup_fields(), figure("right", pgettext("count", "Right")), figure("scored", pgettext("count", "Scored"))),
        *(
            [figure("questions", pgettext("count", "Questions"))]
            if any(row["questions"] != row["scored"] for row in rows)
            else []
        ),
        *_measure_fields(rows),
        *(each for each in optional if any(row[each.key] is not None for row in rows)),
        *(figure(key, _(title)) for key, title in _APART.items() if any(row[key] for row in rows)),
        *([Field("scored_by", _("Scored by"), _scorer_titles)] if len(_scorers_in(rows)) > 1 else []),
    ]
    said = [_(INTERVALS), _("Unscored and unfinished runs, and those that a person edited or played, are in no score.")]
    if len({(row["dataset"], row["questions"]) for row in rows}) > len({row["dataset"] for row in rows}):
        said.append(_("The rows do not all cover the same questions, so their scores cannot simply be ranked."))
    if verdicts := sum(int(row["by_verdict"] or 0) for row in rows):
        said.append(
            _(
                "Runs with no gold answer that are scored by a person's label, and have no F1: {verdicts:,}.",
                verdicts=verdicts,
            )
        )
    return Table("scores", _("Right answers"), fields, rows, [*_scoring_notes(rows), *said, *notes])


def _bar(panel: str, band: str, result: Result, mean: Mean, questions: int, quoted: float | None = None) -> Bar:
    text = score_of(mean.value, questions)
    return Bar(panel, band, result.name, style_colour(result.arm.style), *mean, text, quoted)


def row_bar(row: Row, band: str, share: float, text: str) -> Bar:
    """For a table's row that begins with its set-up."""
    return Bar(row["dataset"], band, row["name"], style_colour(row["style"]), share, None, text, row.get("paper"))


def score_chart(results: Sequence[Result]) -> Chart:
    rewarded = any(each.questions.reward for each in results)
    bars = [
        _bar(each.arm.dataset, band if rewarded else "", each, mean, each.questions.count, quoted)
        for each in results
        for band, mean, quoted in (
            (_("Success rate"), each.questions.score, paper_score(each)),
            (_("Mean reward"), each.questions.reward, None),
        )
        if mean
    ]
    quoted = any(bar.reference is not None for bar in bars)
    title = _("Scores beside the paper's") if quoted else _("Scores")
    return Chart(
        title, _("Mean over the questions"), bars, _("the paper's {model}", model=paper().model) if quoted else ""
    )


def _wiki(run: Run) -> str:
    named = {"offline": _("An offline set of articles"), "live": _("Today's Wikipedia"), None: _("Not recorded")}
    return named.get(run.setup.wiki, _("The wiki at {wiki}", wiki=run.setup.wiki))


def _prompts(run: Run) -> str:
    named = {"default": _("Our own instruction and examples"), "paper": _("The paper's examples")}
    return named.get(run.setup.prompt, run.setup.prompt) if run.prompts else _("Not recorded")


def _listed(values: Iterable[object]) -> str:
    return _("; ").join(dict.fromkeys(map(str, values)))


def _conditions(results: Sequence[Result]) -> dict[str, str]:
    runs = [run for each in results for run in each.examples]
    sizes = sorted({each.questions.count for each in results})
    return {
        "model": _listed(each.arm.model for each in results),
        "questions": results[0].arm.dataset,
        "n": f"{sizes[0]:,}" if len(sizes) == 1 else _("{low:,} to {high:,}, by style", low=sizes[0], high=sizes[-1]),
        "wiki": _listed(_wiki(run) for run in runs if run.setup.style not in CLOSED_BOOK),
        "prompts": _listed(map(_prompts, runs)),
        "samples": _listed(run.setup.samples for run in runs if "cot-sc" in run.setup.style and not run.imported),
        "temperature": _listed(_("Not recorded") if run.imported else _temperature(run) for run in runs),
    }


def _temperature(run: Run) -> str:
    unsent = any(note.startswith("The temperature") for call in run.calls for note in call.reply.notes)
    return _("The model's own") if unsent else f"{run.setup.temperature:g}"


def differences_table(results: Sequence[Result]) -> Table:
    quoted: dict[tuple[str, str], list[Result]] = {}
    for each in results:
        if paper_score(each) is not None:
            quoted.setdefault((each.arm.dataset, _benchmark(each)), []).append(each)
    rows = [
        {"dataset": dataset, "what": what, "here": here, "paper": _(theirs[what])}
        for (dataset, benchmark), found in quoted.items()
        for theirs in [{"model": paper().model} | paper().conditions.get(benchmark, {})]
        for what, here in _conditions(found).items()
        if here and what in theirs
    ]
    titles = {
        "n": _("Number of questions"),
        "samples": _("CoT-SC samples"),
        "temperature": _("Temperature, outside CoT-SC"),
    }
    titles |= {"model": _("Model"), "questions": _("Questions"), "wiki": _("Wiki"), "prompts": _("Prompts")}
    fields = [Field("dataset", _("Dataset"))] if len(quoted) > 1 else []
    fields += [Field("what", pgettext("column", "Condition"), titles.__getitem__)]
    fields += [Field("here", pgettext("column", "Here")), Field("paper", _("In the paper"))]
    notes = [_("Where the conditions differ, compare the order of the styles with the paper's, not the figures.")]
    return Table("differences", _("What differs from the paper"), fields, rows, notes)


def _kinds(results: Sequence[Result]) -> Split:
    split = {each.arm.dataset for each in results if len(each.kinds) > 1}
    return [
        (each, kind, each.kinds[kind]) for each in results if each.arm.dataset in split for kind in sorted(each.kinds)
    ]


def kind_table(results: Sequence[Result]) -> Table:
    rows = [each.head | {"kind": kind} | _measures(questions) for each, kind, questions in _kinds(results)]
    fields = [
        *arm_fields(rows),
        Field("kind", pgettext("column", "Kind"), kind_title),
        figure("questions", pgettext("count", "Questions")),
        *_measure_fields(rows),
    ]
    return Table("kinds", _("Scores by kind of question"), fields, rows, [_(INTERVALS)])


def kind_chart(results: Sequence[Result]) -> Chart:
    bars = [
        _bar(each.arm.dataset, kind_title(kind) or _("No kind"), each, questions.score, questions.count)
        for each, kind, questions in _kinds(results)
        if questions.score
    ]
    return Chart(_("Scores by kind of question"), _("Success rate"), bars)


def metadata_table(split: Split, key: str) -> Table:
    rows = [each.head | {"key": key, "value": value or None} | _measures(questions) for each, value, questions in split]
    fields = [
        *arm_fields(rows),
        Field("value", key),
        figure("questions", pgettext("count", "Questions")),
        *_measure_fields(rows),
    ]
    return Table("scores_by_metadata", _("Scores by {key}", key=key), fields, rows, [_(INTERVALS)])


def metadata_chart(split: Split, key: str) -> Chart:
    """A lone set-up's bars take the values' names, in place of a heading over each."""
    alone = len({each.arm for each, _value, _questions in split}) == 1
    bars = [
        _bar(each.arm.dataset, metadata_title(key, value), each, questions.score, questions.count)
        for each, value, questions in sorted(split, key=lambda part: value_order(part[1]))
        if questions.score
    ]
    bars = [replace(bar, band="", name=bar.band) for bar in bars] if alone else bars
    return Chart(_("Scores by {key}", key=key), _("Success rate"), bars)


def repeat_table(results: Sequence[Result]) -> Table:
    """k stops at the fewest runs that any question has, so that every k is about the same questions."""
    rows = [
        each.head
        | {"k": k, "questions": each.questions.count}
        | mean_cells("pass_at_k", pass_at(tries, k))
        | mean_cells("pass_hat_k", pass_hat(tries, k))
        for each in results
        for tries in [each.questions.tries]
        if (fewest := min((runs for _unused, runs in tries), default=0)) > 1
        for k in range(1, fewest + 1)
    ]
    fields = [*arm_fields(rows), figure("questions", pgettext("count", "Questions")), figure("k", "k")]
    for key, title in (("pass_at_k", "pass@k"), ("pass_hat_k", "pass^k")):
        fields += [figure(key, title, percent), figure(f"{key}_interval", _("95% interval"), percent_range)]
    notes = [_("pass@k: at least one of k runs is right. pass^k: all k are. At temperature 0, repeats seldom differ.")]
    return Table("repeats", _("pass@k and pass^k"), fields, rows, notes)
