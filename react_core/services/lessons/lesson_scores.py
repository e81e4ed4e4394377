"""The two tables of scores that lessons read: the paper's, and that of the recordings."""

from react_core.analysis.intervals import wilson
from react_core.analysis.paper import paper
from react_core.common.language import N_, _
from react_core.files.tables import Field, Table, figure
from react_core.records.filters import RunFilter
from react_core.services.lab import Lab
from react_core.services.runs.recordings import RECORDED_BATCH
from react_core.store.listing import count_by
from react_core.styles.catalog import style_title

_PAPER_TASKS = {"hotpotqa": N_("HotpotQA, exact match"), "fever": N_("FEVER, accuracy")}
_STARTERS = {"starter": N_("Starter questions"), "starter-claims": N_("Starter claims")}
# The other styles were recorded on too few questions to score.
FULLY_RECORDED = ("standard", "cot", "act", "react")


def paper_scores() -> Table:
    scores = paper().scores
    styles = [figure(style, style_title(style), "{:.1f}".format) for style in scores["hotpotqa"]]
    rows = [{"task": _(title), **scores[task]} for task, title in _PAPER_TASKS.items()]
    notes = [_("Percentages for {model}, from Yao et al., 2023.", model=paper().model)]
    return Table("paper_scores", _("The paper's Table 1"), [Field("task", _("Task")), *styles], rows, notes)


def recorded_scores(lab: Lab) -> Table:
    only = RunFilter(batch=[RECORDED_BATCH], recorded=True, touched=False)
    counts = count_by(lab.db, only, "dataset", "style", "outcome")

    def score(dataset: str, style: str) -> str | None:
        right, wrong = (counts.get((dataset, style, outcome), 0) for outcome in ("right", "wrong"))
        if not right + wrong:
            return None
        low, high = wilson(right, right + wrong)
        return _(
            "{right:d} of {total:d} ({low:.0f}–{high:.0%})", right=right, total=right + wrong, low=100 * low, high=high
        )

    rows = [
        {"task": _(title)} | {each: score(name, each) for each in FULLY_RECORDED} for name, title in _STARTERS.items()
    ]
    fields = [Field("task", _("Task")), *(figure(style, style_title(style), str) for style in FULLY_RECORDED)]
    notes = [_("Right answers of the small local model, with 95% Wilson intervals.")]
    return Table("recorded_scores", _("The recorded runs"), fields, rows, notes)
