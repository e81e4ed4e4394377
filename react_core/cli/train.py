"""`react-lab train`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from react_core.cli.export import BatchName
from react_core.cli.model_options import resumable
from react_core.common.errors import LabError


def train(
    out: Annotated[Path, Option(metavar="FOLDER", help="For the tuned model. The same command resumes in it.")],
    name: BatchName = None,
    style: Annotated[str, Option(metavar="NAME", help="One of: standard, cot, act, react.")] = "react",
    base: Annotated[str, Option(metavar="NAME", help="A local model, or a folder with a checkpoint.")] = "135M",
    steps: Annotated[int | None, Option(help="Each takes four runs. Default: two passes over them.")] = None,
    share: Annotated[float, Option("--hold-out", metavar="SHARE", help="Of the questions, not to train on.")] = 0.1,
    sound: Annotated[bool, Option("--no-false-positives", help="Leave out runs labelled false positive.")] = False,
    repaired: Annotated[bool, Option("--repaired", help="Take in right runs that a person edited or played.")] = False,
    only_estimate: Annotated[bool, Option("--estimate", help="Print the time that it would take.")] = False,
) -> None:
    """Fine-tune a local model on a batch's right runs. Needs the extra `train`."""
    from react_core.cli.training_progress import TrainingProgress, show_result
    from react_core.models.local.tuned import TrainingOptions
    from react_core.services.lab import open_lab
    from react_core.services.training import tuning

    if not 0 <= share < 1:
        raise LabError("The share that is held out must be at least 0 and below 1, such as 0.1.")
    options = TrainingOptions(
        batch=name, style=style, base=base, steps=steps, held_out=share, false_positives=not sound, repaired=repaired
    )
    if only_estimate:
        tuning.estimate_training(open_lab(), TrainingProgress(only_estimate=True), options, out)
        return
    with resumable():
        show_result(tuning.train(open_lab(), TrainingProgress(), options, out), out)
