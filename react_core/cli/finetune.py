"""`react-lab export finetune`"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated, Literal

from typer import Option

from react_core.cli.export import BatchName, OutFile, write_out
from react_core.cli.terminal import tell
from react_core.common.errors import LabError

Shape = Literal["messages", "prompt-completion", "openai"]
_SHAPES = "The first two are TRL's, with a line a run or a line a turn. openai has a call's arguments as text."


def finetune(
    name: BatchName = None,
    out: OutFile = None,
    styles: Annotated[list[str] | None, Option("--style", metavar="STYLE", help="Only this style. Repeatable.")] = None,
    sound: Annotated[bool, Option("--no-false-positives", help="Leave out runs labelled false positive.")] = False,
    repaired: Annotated[bool, Option("--repaired", help="Take in right runs that a person edited or played.")] = False,
    validation: Annotated[Path | None, Option(metavar="FILE", help="Hold some questions out, in this file.")] = None,
    share: Annotated[float | None, Option("--hold-out", metavar="SHARE", help="Their share. Default: 0.1.")] = None,
    form: Annotated[Shape, Option("--format", help=_SHAPES)] = "messages",
) -> None:
    """The right runs as chats, one a line, for TRL or a fine-tuning service. Duplicates are left out."""
    if share is not None and validation is None:
        raise LabError("--hold-out needs a file for the questions that are held out. Add --validation FILE.")
    if validation and (str(validation) == "-" or (out and validation.resolve() == out.resolve())):
        raise LabError("The validation data needs a file of its own. Give --validation another name.")
    from react_core.services.lab import open_lab
    from react_core.services.transfer.finetuning import (
        ExportSummary,
        FinetuneOptions,
        finetune_lines,
        finetune_warnings,
    )

    held_out = 0.0 if validation is None else 0.1 if share is None else share
    shape = {"by_turn": form == "prompt-completion", "for_openai": form == "openai"}
    options = FinetuneOptions(name, tuple(styles or ()), not sound, repaired, held_out, **shape)
    lab, summary = open_lab(), ExportSummary()
    lines = finetune_lines(lab, options, summary)

    def training() -> Iterator[str]:
        with TemporaryFile("w+", encoding="utf-8") as held:
            for part, line in lines:
                if part == "train":
                    yield line
                else:
                    held.write(line)
            # Before the training file is put in place, so that a failure here leaves neither.
            if validation:
                held.seek(0)
                write_out(lab, held, validation)

    write_out(lab, training(), out)
    tell(f"Training examples{f' written to {out}' if out else ''}: {summary.lines['train']:,}")
    if validation:
        tell(f"Validation examples written to {validation}: {summary.lines['validation']:,}")
    for what, count in (+summary.left_out).items():
        tell(f"Left out, {what}: {count:,}")
    for warning in finetune_warnings(summary, options):
        tell(f"Warning: {warning}")
