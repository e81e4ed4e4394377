"""`react-lab suggest`"""

import json
from collections import Counter
from typing import TYPE_CHECKING, Annotated

from typer import Option

from react_core.cli.model_options import Backend, BaseUrl, ModelName, resumable
from react_core.cli.terminal import show, tell
from react_core.common.errors import LabError

if TYPE_CHECKING:
    from react_core.records.filters import RunFilter
    from react_core.services.lab import Lab
    from react_core.services.labels.failure_modes import Scope


def _show_summary(lab: "Lab", scope: "Scope", only: "RunFilter", source: str) -> None:
    from react_core.analysis.judge_scores import score_judge
    from react_core.services.labels.judge_checks import compare_with_people
    from react_core.services.labels.judges import reader_of
    from react_core.services.labels.suggesting import suggested_counts

    counts, read = Counter[str | None](), reader_of(source, scope.label_set)
    for label, n in suggested_counts(lab, only, source).items():
        counts[read(label)] += n
    show((f"Suggestions from {source.rpartition('#')[0] or source}. They are not people's labels.", "bold"))
    for label, n in sorted(counts.items(), key=lambda item: (item[0] is None, -item[1], item[0])):
        show(f"{n:>9,} {n / counts.total():>5.0%}  {label or '(abstained)'}")
    score = score_judge(compare_with_people(lab, scope, source).verdicts)
    if score.agreed.of:
        show(
            f"They agree with {score.agreed.count:,} of {score.agreed.of:,} independent labels "
            f"({score.agreed.share:.0%}), and abstain on {score.abstained.count:,} more."
        )


def suggest(
    name: Annotated[
        str | None, Option(metavar="BATCH", help="Only this batch. Default: all runs but the shipped recordings.")
    ] = None,
    study: Annotated[
        str | None, Option(metavar="NAME", help="All the runs that this study was drawn from, under its label set.")
    ] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print one {run_id, label, step, evidence} a line, in place of the counts.")
    ] = False,
    judge: Annotated[bool, Option("--judge", help="Ask a model in place of the rules: one call a run.")] = False,
    examples: Annotated[int, Option(metavar="N", help="Show the judge so many of the study's labels.")] = 0,
    backend: Backend = None,
    model: ModelName = None,
    base_url: BaseUrl = None,
) -> None:
    """Suggest a label for each run, with its turn and evidence."""
    if not judge and (backend or model or base_url or examples):
        raise LabError("--backend, --model, --base-url and --examples choose a judge. Add --judge, or leave them out.")

    from react_core.cli.progress import StatusLine
    from react_core.models.registry import choose_model
    from react_core.records.filters import RunFilter
    from react_core.services.lab import open_lab
    from react_core.services.labels.failure_modes import scope_named
    from react_core.services.labels.judges import reader_of, sources_for
    from react_core.services.labels.suggesting import judge_for, stored_suggestions, suggest_runs
    from react_core.services.runs.recordings import RECORDED_BATCH

    spec = choose_model(backend, model, base_url) if judge else None
    lab = open_lab()
    scope = scope_named(lab, [] if name is None else [name], study)
    source = judge_for(lab, spec, scope.study, examples).source if spec else "rules"
    only = RunFilter(batch=scope.batches, recorded=False if name is None else None)
    only, within = (scope.study.population, scope.study.name) if scope.study else (only, "")
    with resumable():
        suggest_runs(
            lab,
            StatusLine(),
            only.batch,
            spec,
            recorded=only.recorded,
            study=within,
            everything=True,
            examples=examples,
        )
    if source not in sources_for(lab, only, scope.study):
        tell(f"There are no ended runs. Make or import some, or try the shipped ones with --name {RECORDED_BATCH}.")
    elif as_json:
        read = reader_of(source, scope.label_set)
        for each in stored_suggestions(lab, only, source):
            print(json.dumps(each.but(source=source.rpartition("#")[0] or source, label=read(each.label)).model_dump()))
    else:
        _show_summary(lab, scope, only, source)
