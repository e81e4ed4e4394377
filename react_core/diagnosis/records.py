"""What a diagnosis tried and what came of it."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field, model_validator

from react_core.common.language import N_
from react_core.diagnosis.rounds import from_rounds
from react_core.records.labels import Suggestion
from react_core.trace import ModelSpec, Record, now, stable_id

Kind = Literal[
    "page",
    "correct",
    "withhold",
    "rethink",
    "remind",
    "verify",
    "nudge",
    "facts",
    "tolerant",
    "turns",
    "own",
    "corrupt",
]
ArmName = Literal["repair", "control", "placebo"]

LABEL_OF: dict[Kind, str] = {
    "page": "search_error",
    "correct": "search_error",
    "withhold": "search_error",
    "rethink": "reasoning_error",
    "remind": "reasoning_error",
    "verify": "hallucination",
    "nudge": "reasoning_loop",
    "facts": "hallucination",
    "tolerant": "format_error",
}
"""The shipped label that a rescue is consistent with; `rules.translated` gives it in another label set."""

TITLE_OF: dict[Kind, str] = {
    "page": N_("Supply the page"),
    "correct": N_("Correct the observation"),
    "withhold": N_("Withhold the observation"),
    "rethink": N_("Think again"),
    "remind": N_("Show the facts again"),
    "verify": N_("Forbid a guess"),
    "nudge": N_("Nudge out of the repeat"),
    "facts": N_("Give the facts"),
    "tolerant": N_("Read the action tolerantly"),
    "turns": N_("Allow more turns"),
    "own": N_("Your repair"),
    "corrupt": N_("Corrupt the observation"),
}


class Repair(Record):
    kind: Kind
    turn: int
    text: str = ""
    """The new observation, action or context."""
    call: int = 0
    title: str = ""
    """The page that is supplied."""
    placebo: str | None = None
    holds_answer: bool = False

    @property
    def turn_at_fault(self) -> int:
        """Advice comes just before the turn that needed it."""
        return self.turn + (self.kind in ("remind", "verify"))

    @property
    def position(self) -> tuple[int, int]:
        """How far its control follows the run: the turn, and its thought, action or observation."""
        return self.turn, {"rethink": 0, "facts": 0, "tolerant": 1}.get(self.kind, 2)


class Trial(Record):
    run_id: str
    right: bool
    calls: int
    saw_answer: bool = False
    """A later observation showed the gold answer."""


class TrialArm(Record):
    trials: tuple[Trial, ...] = ()

    @property
    def k(self) -> int:
        return sum(trial.right for trial in self.trials)

    @property
    def n(self) -> int:
        return len(self.trials)

    @property
    def share(self) -> float:
        return self.k / self.n if self.trials else 0.0

    @property
    def deterministic(self) -> bool:
        """No model was asked, so there is just one way for it to go."""
        return bool(self.trials) and not any(trial.calls for trial in self.trials)

    def plus(self, trials: Sequence[Trial]) -> "TrialArm":
        return self if self.deterministic else TrialArm(trials=(*self.trials, *trials))


_UNTRIED = TrialArm.model_construct()


class Cell(Record):
    """A repair, and the forks that have tested it, in the order in which they were drawn."""

    repair: Repair
    sign: str = ""
    """What in the trace points to it."""
    weight: float = 1.0
    """Its share of the diagnosis's chance of a false confirmation."""
    arms: dict[ArmName, TrialArm] = Field(default_factory=dict)
    fixed_p: float | None = None
    """Only in a cell from the first release, which keeps the result of the test that it was sampled for."""

    @model_validator(mode="before")
    @classmethod
    def _upgraded(cls, stored: Any) -> Any:
        return from_rounds(stored) if isinstance(stored, dict) and stored.get("screen") else stored

    def arm(self, name: ArmName) -> TrialArm:
        return self.arms.get(name, _UNTRIED)

    @property
    def trials(self) -> tuple[Trial, ...]:
        return tuple(trial for arm in self.arms.values() for trial in arm.trials)


class DiagnosisRequest(Record):
    """How a run is to be diagnosed."""

    model: ModelSpec
    wiki: str | None = None
    samples: int = 5
    budget: int = 200
    """The most model calls, cached ones included."""
    own: tuple[Repair, ...] = ()


class Diagnosis(Record):
    run_id: str
    order: DiagnosisRequest
    cells: tuple[Cell, ...] = ()
    """Likeliest first."""
    not_tried: tuple[str, ...] = ()
    suggested: Suggestion | None = None
    """By the rules."""
    near_miss: str | None = None
    reverse: bool = False
    """The run was right, and the question is whether it needed what it saw."""
    original_model: str = ""
    """Set when another model than the run's own continues it."""
    calls: int = 0
    state: Literal["planned", "running", "out_of_budget", "complete"] = "planned"
    recorded: bool = False
    updated_at: str = Field(default_factory=now)


def key_of(request: DiagnosisRequest) -> str:
    """Tells the diagnoses of one run apart. A larger budget goes on with the same diagnosis."""
    return stable_id(request.model_dump_json(exclude={"budget"}))


def name_of(diagnosis: Diagnosis) -> str:
    return f"{diagnosis.run_id}:{key_of(diagnosis.order)}"
