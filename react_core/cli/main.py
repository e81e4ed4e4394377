"""The `react-lab` command. Each command's file imports the library inside its function, so that help comes at once."""

import io
import os
import sys
from contextlib import suppress
from typing import Annotated, NoReturn

import typer

from react_core.cli import (
    backup,
    diagnose,
    export,
    fetch,
    finetune,
    importing,
    report,
    run,
    serve,
    sheets,
    suggest,
    train,
)
from react_core.cli.terminal import tell
from react_core.common.errors import LabError, explain, one_line

# What a shell reports for a program that these signals end.
INTERRUPTED, PIPE_CLOSED = 130, 141

app = typer.Typer(add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]})
app.command()(serve.serve)
app.command()(run.run)
app.command()(fetch.fetch)
app.command()(suggest.suggest)
app.command()(report.report)
app.command()(diagnose.diagnose)
app.command()(train.train)
app.command()(backup.backup)
app.command()(backup.restore)
importing.app.command("questions")(sheets.questions_in)
importing.app.command("labels")(sheets.labels_in)
export.app.command("labels")(sheets.labels_out)
export.app.command()(finetune.finetune)
app.add_typer(importing.app, name="import")
app.add_typer(export.app, name="export")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import PackageNotFoundError, version

        try:
            print(f"react-lab {version('react-lab')}")
        except PackageNotFoundError:
            raise LabError("This copy is not installed, so it has no version. Run `pip install .` in it.") from None
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Look inside the ReAct agent loop: step it, edit it, label it, chart it. With no command, starts the app."""
    # Some commands read the home folder's files before they open the lab, or never open it.
    from react_core.files.restoring import finish_restoring

    finish_restoring()


def _dispatch(arguments: list[str]) -> int:
    if any("\ud800" <= character <= "\udfff" for character in "".join(arguments)):
        raise LabError("An argument is not valid text. Set the terminal to UTF-8, and type it again.")
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help", "--version")):
        arguments = ["serve", *arguments]
    # Not `app()`, which has its own ways with errors, interrupts and closed pipes.
    command = typer.main.get_command(app)
    try:
        with command.make_context("react-lab", arguments) as context:
            command.invoke(context)
    except typer.Exit as exited:
        return exited.exit_code
    return 0


def _message(error: Exception) -> str:
    if isinstance(error, typer.TyperException):
        command = getattr(getattr(error, "ctx", None), "command_path", "react-lab")
        problem = one_line(error.format_message())
        return f"{problem}{'' if problem.endswith(('.', '?')) else '.'} See `{command} --help`."
    if (message := explain(error)) is not None:
        return message
    if sys.flags.dev_mode:
        raise error
    return (
        f"ReAct Lab met a fault of its own ({type(error).__name__}: {one_line(error, 120)}). "
        "For the traceback, run the command again as `python -X dev -m react_core ...`."
    )


def _exit_now(code: int) -> NoReturn:
    """A usual exit would trip over a closed pipe, or abort if a thread is still in the local model's native code."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(code)


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        code = _dispatch(sys.argv[1:])
        sys.stdout.flush()
    except (KeyboardInterrupt, typer.Abort) as interrupt:
        with suppress(OSError):
            tell(f"Stopped. {interrupt}")
        _exit_now(INTERRUPTED)
    except BrokenPipeError:
        _exit_now(PIPE_CLOSED)
    except Exception as error:
        tell(f"Error: {_message(error)}")
        _exit_now(error.exit_code if isinstance(error, typer.TyperException) else 1)
    sys.exit(code)
