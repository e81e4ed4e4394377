"""`react-lab suggest`"""

import json
from typing import TYPE_CHECKING, Annotated

from typer import Option

from react_core.cli.model_options import Backend, BaseUrl, ModelName, resumable
from react_core.cli.terminal import show, tell
from react_core.common.errors import LabError

if TYPE_CHECKING:
    from react_core.records.filters import RunFilter
    from react_core.services.lab import Lab


def _show_summary(lab: "Lab", only: "RunFilter", source: str) -> None:
    from react_core.services.labels.suggesting import suggested_counts, suggestion_agreement

    counts = suggested_counts(lab, only, source)
    total = sum(counts.values())
    show((f"Suggestions from {source}. They are not people's labels.", "bold"))
    for label, n in sorted(counts.items(), key=lambda item: (item[0] is None, -item[1], item[0])):
        show(f"{n:>9,} {n / total:>5.0%}  {label or '(abstained)'}")
    agreement = suggestion_agreement(lab, only, source)
    if agreement.raw is not None:
        show(
            f"They agree with {agreement.agreed:,} of {agreement.n:,} independent labels ({agreement.raw:.0%}), "
            f"and abstain on {agreement.abstentions:,} more."
        )


def suggest(
    name: Annotated[
        str | None, Option(metavar="BATCH", help="Only this batch. Default: all runs but the shipped recordings.")
    ] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print one {run_id, label, step, evidence} a line, in place of the counts.")
    ] = False,
    judge: Annotated[bool, Option("--judge", help="Ask a model in place of the rules: one call a run.")] = False,
    backend: Backend = None,
    model: ModelName = None,
    base_url: BaseUrl = None,
) -> None:
    """Suggest a label for each run, with its turn and evidence."""
    if not judge and (backend or model or base_url):
        raise LabError("--backend, --model and --base-url choose a judge. Add --judge, or leave them out.")

    from react_core.cli.progress import StatusLine
    from react_core.models.registry import choose_model
    from react_core.records.filters import RunFilter
    from react_core.services.lab import open_lab
    from react_core.services.labels.suggesting import source_for, sources_for, stored_suggestions, suggest_runs
    from react_core.services.runs.recordings import RECORDED_BATCH
    from react_core.services.transfer.exports import in_batch

    spec = choose_model(backend, model, base_url) if judge else None
    lab, source = open_lab(), source_for(spec)
    only = RunFilter(recorded=False) if name is None else in_batch(lab, name)
    with resumable():
        suggest_runs(lab, StatusLine(), only.batch, spec, recorded=only.recorded)
    if source not in sources_for(lab, only):
        tell(f"There are no ended runs. Make or import some, or try the shipped ones with --name {RECORDED_BATCH}.")
    elif as_json:
        for suggestion in stored_suggestions(lab, only, source):
            print(json.dumps(suggestion.model_dump() | {"source": source.partition("#")[0]}))
    else:
        _show_summary(lab, only, source)
