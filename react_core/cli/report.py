"""`react-lab report`"""

from dataclasses import replace
from typing import Annotated, Literal

from typer import Option

from react_core.cli.export import OutFile, Where, write_out
from react_core.cli.terminal import tell
from react_core.common.errors import LabError

Format = Literal["markdown", "latex", "html", "json"]
_BY_SUFFIX: dict[str, Format] = {".tex": "latex", ".html": "html", ".htm": "html", ".json": "json"}


def report(
    names: Annotated[list[str] | None, Option("--name", metavar="BATCH", help="Only this batch. Repeatable.")] = None,
    study: Annotated[str | None, Option(metavar="NAME", help="Only this study, with its own labels.")] = None,
    where: Where = None,
    by: Annotated[
        str,
        Option(metavar="KEY", help="Group failure modes by style, model, batch or prompt, or all by a metadata key."),
    ] = "",
    as_json: Annotated[bool, Option("--json", help="One object, with proportions from 0 to 1.")] = False,
    form: Annotated[Format | None, Option("--format", help="Default: by the ending of --out, or markdown.")] = None,
    out: OutFile = None,
) -> None:
    """Scores, failure modes and agreement. With no name, unlabelled shipped recordings are left out."""
    if as_json and form not in (None, "json"):
        raise LabError(f"--json and --format {form} ask for different things. Give one of them.")
    from react_core.services.lab import open_lab
    from react_core.services.labels.failure_modes import scope_named
    from react_core.services.reports.report import WRITERS, build_report

    lab = open_lab()
    chosen = "json" if as_json else form or _BY_SUFFIX.get(out.suffix.lower() if out else "", "markdown")
    scope = replace(scope_named(lab, names or (), study, where or ()), split_by=by)
    write_out(lab, [WRITERS[chosen](build_report(lab, scope))], out)
    if out and str(out) != "-":
        tell(f"Report written to {out}")
