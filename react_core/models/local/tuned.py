"""What a fine-tuned model's folder says of its training."""

from functools import lru_cache
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from react_core.common.errors import LabError, Outage
from react_core.common.language import _
from react_core.common.price_caps import without_price_cap
from react_core.models.local.files import canonical_name, known_models
from react_core.models.local.layout import CONFIG_FILE
from react_core.trace import ModelSpec, Question, Record, Tuning, stable_id

TRAINING_FILE = "react-lab-training.json"


class TrainingOptions(Record):
    batch: str | None = None
    style: str = "react"
    base: str
    steps: int | None = None
    held_out: float = 0.1
    false_positives: bool = True
    repaired: bool = False


class Training(Record):
    format_version: Literal[1] = 1
    options: TrainingOptions
    tuning: Tuning
    questions: frozenset[str]
    """The `keys_of` each that it was trained on, and of those that its base was."""
    runs: int
    held_out_runs: int
    left_out: dict[str, int]
    from_react: bool = False
    """Act's runs are ReAct's, less the thoughts."""
    steps: int
    tokens: int
    """Read in one pass."""
    losses: tuple[float, ...] = ()
    """Of each step."""
    held_out_loss: tuple[float, float] | None = None
    """Before and after."""


def keys_of(question: Question) -> set[str]:
    """All that it is known by. A shop's goal has another identity on a server, and another price cap at each start."""
    keys = {question.key, question.split_key}
    if question.task == "webshop":
        keys.add(stable_id(question.task, without_price_cap(question.text).casefold().strip(" .")))
    return keys


def read_training(folder: Path) -> Training | None:
    if not (file := folder / TRAINING_FILE).is_file():
        return None
    try:
        return Training.model_validate_json(file.read_bytes())
    except ValidationError as error:
        raise LabError(
            _("{file} is damaged, or from a newer release. Upgrade ReAct Lab, or train the model again.", file=file)
        ) from error


def is_finished(folder: Path) -> bool:
    """Its settings are the last file to be put there."""
    return (folder / CONFIG_FILE).is_file()


def tuning_of(name: str) -> Tuning | None:
    """Of a local model, by its canonical name."""
    training = None if name in known_models() else read_training(Path(name))
    if training and not is_finished(Path(name)):
        raise LabError(
            _("The training in {folder} has not ended. To resume it, run the same `react-lab train`.", folder=name)
        )
    return training.tuning if training else None


def check_tuning(spec: ModelSpec) -> None:
    """A run keeps its model's name, and the folder may since have been given other weights."""
    if tuning_of(spec.name if spec.tuning else canonical_name(spec.name)) != spec.tuning:
        raise Outage(
            _("The model in {folder} has been removed or trained anew. Choose the model again.", folder=spec.name)
        )


@lru_cache(maxsize=16)
def _questions(spec: ModelSpec) -> frozenset[str]:
    check_tuning(spec)
    training = read_training(Path(spec.name))
    return training.questions if training else frozenset()


def was_trained_on(spec: ModelSpec, question: Question) -> bool:
    return spec.tuning is not None and not _questions(spec).isdisjoint(keys_of(question))
