"""What the runs of a batch came to, counted as they arrive."""

from dataclasses import dataclass, field

from react_core.trace import Run


@dataclass(frozen=True)
class Paused:
    run_id: str
    index: int | None
    outage: str


@dataclass
class BatchScore:
    """What a plan's runs came to. Runs that are paused or need input are in none of the counts."""

    right: int = 0
    wrong: int = 0
    unscored: int = 0
    f1_sum: float = 0.0
    rewards: list[float] = field(default_factory=list)
    """Of the runs that an environment scored."""
    replies: int = 0
    reused: int = 0
    """Replies that were recorded or cached."""
    found_done: int = 0
    """How many had ended before, or were ended by another process."""
    paused: list[Paused] = field(default_factory=list)
    waiting: int = 0
    """How many need a person's input."""

    @property
    def scored(self) -> int:
        return self.right + self.wrong

    @property
    def settled(self) -> int:
        return self.scored + self.unscored + len(self.paused) + self.waiting

    def add(self, run: Run) -> None:
        if run.status == "needs_input":
            self.waiting += 1
        elif not run.done:
            self.paused.append(Paused(run.id, run.question.index, run.outage or ""))
        self.right += run.outcome == "right"
        self.wrong += run.outcome == "wrong"
        self.unscored += run.outcome == "unscored"
        self.f1_sum += run.f1 or 0.0
        if run.done and run.reward is not None:
            self.rewards.append(run.reward)
        self.replies += len(run.calls)
        self.reused += sum(call.reply.origin != "live" for call in run.calls)
