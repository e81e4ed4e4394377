"""`react-lab import questions`, `import labels` and `export labels`"""

from itertools import chain
from typing import Annotated

from typer import Option

from react_core.cli.export import BatchName, OutFile, write_out
from react_core.cli.importing import InFile, tell_problems
from react_core.cli.terminal import show, tell
from react_core.common.errors import LabError
from react_core.files.problems import Problems


def _tell_left_out(problems: Problems, what: str = "Rows") -> None:
    if problems:
        tell(f"{what} that were left out: {problems.count:,}.")
        tell_problems(problems)


def questions_in(
    path: InFile,
    name: Annotated[str | None, Option("--name", metavar="DATASET", help="Default: the file's name.")] = None,
) -> None:
    """Questions or claims from CSV, TSV, xlsx, JSON or JSON Lines. Their paragraphs become an offline wiki.

    A folder may hold Markdown and text documents, which become a wiki, or the official ALFWorld or WebShop files.
    """
    from react_core.cli.progress import StatusLine
    from react_core.services.lab import open_lab
    from react_core.services.transfer.question_sheets import import_questions

    done = import_questions(open_lab(), path, name, StatusLine())
    show(done.found.summary)
    _tell_left_out(done.found.problems, "Files" if path.is_dir() else "Rows")
    show(done.summary)


def labels_in(
    path: InFile,
    name: Annotated[str | None, Option("--name", metavar="ANNOTATOR", help="For rows that name nobody.")] = None,
    study: Annotated[
        str | None,
        Option("--study", metavar="STUDY", help="For rows that name none; '' is no study. Default: the run's own."),
    ] = None,
    prefer_sheet: Annotated[
        bool, Option("--prefer-sheet", help="Where a cell was changed both here and in the sheet, take the sheet's.")
    ] = False,
    add_labels: Annotated[bool, Option("--add-labels", help="Add the labels that a study lacks to its set.")] = False,
    judge: Annotated[
        str | None, Option("--judge", metavar="NAME", help="The labels are this judge's, and become suggestions.")
    ] = None,
) -> None:
    """Labels from a sheet with the columns run_id and label, or from another computer's export."""
    from react_core.services.lab import open_lab
    from react_core.services.transfer.judge_sheets import import_judge
    from react_core.services.transfer.label_sheets import HOW_TO_ADD, import_labels

    if judge is not None:
        if name is not None or prefer_sheet or add_labels:
            raise LabError(
                "--name, --prefer-sheet and --add-labels are for people's labels. With --judge, leave them out."
            )
        judged = import_judge(open_lab(), path, judge, study=study)
        _tell_left_out(judged.problems)
        show(judged.summary)
        return
    found = import_labels(open_lab(), path, name, study=study, taking=prefer_sheet, adding=add_labels)
    _tell_left_out(found.problems)
    if found.has_unknown_modes and not add_labels:
        tell(HOW_TO_ADD)
    for conflict in found.conflicts:
        tell(str(conflict))
    if found.conflicts:
        kept = "The values here were kept. To take the sheet's, import it again with --prefer-sheet."
        tell("The sheet's values were taken. The others stay in the labels' history." if prefer_sheet else kept)
    show(found.summary)
    if found.outside:
        tell("To put them in a study, import the file again with --study.")


def labels_out(
    name: BatchName = None,
    out: OutFile = None,
    as_json: Annotated[bool, Option("--json", help="JSON Lines. The default for a file that ends in .jsonl.")] = False,
    study: Annotated[str | None, Option("--study", metavar="STUDY", help="Only the labels of this study.")] = None,
) -> None:
    """Each person's standing labels, as CSV that is safe to open in a spreadsheet."""
    from react_core.services.lab import open_lab
    from react_core.services.transfer.label_sheets import label_lines

    ending = out.suffix.lower() if out else ""
    if ending in (".xlsx", ".xls", ".ods", ".tsv"):
        raise LabError(f"Labels are not written as {ending}. End the name in .csv, which spreadsheets open.")
    as_json = as_json or ending in (".jsonl", ".ndjson", ".json")
    lab = open_lab()
    lines = label_lines(lab, name, "jsonl" if as_json else "csv", study=study)
    if ending == ".csv" and not as_json:
        # Without this mark, Excel reads the file in the computer's old code page.
        lines = chain(["\ufeff" + next(lines)], lines)
    count = write_out(lab, lines, out) - (not as_json)
    if not count:
        tell("There are no labels yet. Make some on the Label page.")
    elif out:
        tell(f"Labels written to {out}: {count:,}")
