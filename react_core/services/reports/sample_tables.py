"""Figure 2, from the samples and the ReAct runs that a batch already holds."""

import json
from dataclasses import replace
from typing import Any

from react_core.analysis.sample_curves import SUBSETS, ReactResult, SampledAnswers, comparable, sample_curves
from react_core.common.language import N_, _, ngettext, pgettext
from react_core.files.tables import Table, figure, percent
from react_core.records.filters import RunFilter, RunRow, scored
from react_core.records.setups import Arm
from react_core.services.lab import Lab
from react_core.services.reports.arms import setup_cells
from react_core.services.reports.score_tables import INTERVALS, arm_fields, mean_cells
from react_core.store.listing import each_run
from react_core.store.runs import load_runs
from react_core.tasks.catalog import task_named

# ReAct → CoT-SC votes only where ReAct failed, which is no fair sample of the questions.
_ALWAYS_VOTING = ("cot-sc-then-react", "cot-sc")
_PRINTED = (1, 2, 3, 5, 10, 15)

_BEARING_ON_VOTES = ("server", "samples", "prompt:cot-sc")

_Trial = tuple[str, int | None, str | None, int]
_Runs = dict[_Trial, RunRow]


def _by_arm(lab: Lab, only: RunFilter, *styles: str) -> dict[Arm, _Runs]:
    """With the style left blank. Where two styles ran a question, the later one is taken."""
    found: dict[Arm, _Runs] = {}
    for style in styles:
        for row in each_run(lab.db, replace(scored(only), style=[style])):
            settings = json.loads(row.settings)
            if style in _ALWAYS_VOTING:
                settings = {name: value for name, value in settings.items() if name in _BEARING_ON_VOTES}
            arm = Arm(row.batch, row.dataset, "", row.model, row.variant, json.dumps(settings))
            found.setdefault(arm, {})[row.question_key, row.question_index, row.gold, row.repeat] = row
    return found


def _acted(row: RunRow, handover: int) -> ReactResult:
    silent = row.answer is None and row.status != "refused"
    return ReactResult(right=row.outcome == "right", hands_over=silent or row.turns > handover)


def _votes(lab: Lab, voting: _Runs, acting: _Runs) -> list[SampledAnswers]:
    trials, found = {row.id: trial for trial, row in voting.items()}, []
    for run in load_runs(lab.db, trials):
        trial, handover = trials[run.id], run.setup.max_steps or task_named(run.question.task).handover_steps
        if run.question.golds and run.steps and (answers := [each.answer for each in run.steps[0].samples]):
            acted = _acted(acting[trial], handover) if trial in acting else None
            found.append(SampledAnswers(trial[:-1], answers, run.question, acted))
    return found


def _partnered(voting: dict[Arm, _Runs], acting: dict[Arm, _Runs]) -> dict[Arm, tuple[_Runs, _Runs]]:
    """Each set-up's votes with each ReAct set-up of the same batch, model and server."""
    found: dict[Arm, tuple[_Runs, _Runs]] = {}
    for arm, trials in voting.items():
        settings = json.loads(arm.settings)
        partners = {
            arm._replace(settings=json.dumps(theirs | settings, sort_keys=True)): (trials, runs)
            for other, runs in acting.items()
            if other._replace(settings=arm.settings) == arm
            if (theirs := json.loads(other.settings))["server"] == settings["server"]
        }
        found |= partners or {arm: (trials, {})}
    return found


def samples_table(lab: Lab, only: RunFilter) -> Table:
    """Its records hold every point, and its rows a few."""
    lab.require_owner(N_("make a report"))
    voting = _by_arm(lab, only, *_ALWAYS_VOTING)
    acting = _by_arm(lab, only, "react") if voting else {}
    records: list[dict[str, Any]] = []
    rows: list[dict[str, Any]] = []
    partnered = _partnered(voting, acting)
    for arm, runs in partnered.items():
        votes = comparable(_votes(lab, *runs))
        questions = len({each.question for each in votes})
        for style, curve in sample_curves(votes).items():
            heads = setup_cells(each._replace(style=style) for each in partnered)
            head = heads[arm._replace(style=style)] | {"questions": questions}
            records += [head | {"samples": n} | mean_cells("em", at, "interval") for n, at in enumerate(curve, 1)]
            rows.append(head | {str(n): at.value for n, at in enumerate(curve, 1)} | {"most": len(curve)})
    sizes = sorted({n for row in rows for n in (*_PRINTED, row["most"]) if n <= row["most"]})
    rows = [dict.fromkeys(map(str, sizes)) | row for row in rows]
    fields = [*arm_fields(rows), figure("questions", pgettext("count", "Questions"))]
    fields += [figure(str(n), ngettext("{n} sample", "{n} samples", n), percent) for n in sizes]
    notes = [
        _(
            "Each point is the mean over up to {subsets} subsets of the stored samples, with no new "
            "calls. The hybrids are worked out from those samples and the batch's ReAct runs, on the "
            "questions that have both.",
            subsets=SUBSETS,
        ),
        _(INTERVALS),
    ]
    return Table("samples", _("Score against the number of CoT-SC samples"), fields, rows, notes, records)
