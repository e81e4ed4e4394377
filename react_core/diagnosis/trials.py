"""Makes the fork for one sample of a repair, its control or its placebo, and plays it to the end."""

from dataclasses import dataclass

from react_core import forks, loop
from react_core.analysis import signs
from react_core.common.progress import Watcher
from react_core.diagnosis.records import ArmName, Repair, Trial
from react_core.diagnosis.repairs import actions_of, reveals_answer
from react_core.diagnosis.tolerant import tolerant_reading
from react_core.envs.base import Environment
from react_core.models.base import Model
from react_core.styles.catalog import CLOSED_BOOK, SAMPLING_TEMPERATURE, style_named
from react_core.trace import Edit, Run, Setup, Step, stable_id

EXTRA_TURNS = 5
_TURNS_TO_FINISH = 4
"""A late repair, and its control, may pass the run's limit to have so many."""
_STUCK_AFTER = 3
"""Turns in a row that repeat an action to no gain, or are rejected. More would only spend calls."""


@dataclass(frozen=True)
class Attempt:
    run: Run
    setup: Setup
    """With the continuing model."""
    repair: Repair
    arm: ArmName
    draw: int
    """Tells the samples of an arm apart."""

    @property
    def _afresh(self) -> bool:
        """Whether the model takes the repair's turn itself, in place of going on after it."""
        turn = self.repair.turn
        if turn > len(self.run.steps) or self.repair.kind == "rethink":
            return True
        return self.run.steps[turn - 1].phase in CLOSED_BOOK and not self._rereads

    @property
    def _rereads(self) -> bool:
        return self.repair.kind == "tolerant"

    @property
    def id(self) -> str:
        """Repairs at one turn share their control. Stable, so that a diagnosis resumes from its stored forks."""
        what = (self.repair.turn, self._afresh) if self.arm == "control" else self.repair.model_dump_json()
        return stable_id(self.run.id, self.setup.model.model_dump_json(), self.setup.wiki, self.arm, what, self.draw)

    def _turn_limit(self) -> int:
        # An imported run may have had another limit than ours.
        taken = sum(step.phase not in CLOSED_BOOK for step in self.run.steps)
        limit = taken if self.run.status == "limit" else max(loop.turn_limit(self.run), taken)
        if self.repair.kind == "turns":
            return limit + EXTRA_TURNS * (self.arm == "repair")
        kept = sum(step.phase not in CLOSED_BOOK for step in self.run.steps[: self.repair.turn])
        # With none kept, a later limit would move a hybrid's handover.
        return max(limit, kept + _TURNS_TO_FINISH) if kept and not self.run.handover else limit

    def _fork(self) -> Run:
        repair = self.repair
        setup = self.setup.but(temperature=SAMPLING_TEMPERATURE, salt=self.id, max_steps=self._turn_limit())
        run, text = self.run.but(setup=setup), (repair.placebo or "") if self.arm == "placebo" else repair.text
        if repair.kind == "turns":
            child = forks.fork(run, repair.turn)
            return child if self.arm == "repair" else child.but(status="limit")
        if repair.kind == "rethink":
            # The control keeps the thought and chooses its action anew, so that the thought is all that differs.
            child, step = forks.fork(run, repair.turn), run.steps[repair.turn - 1]
            return child if self.arm == "repair" else child.but(pending=Step(phase=step.phase, thought=step.thought))
        if self._afresh:
            child, question = forks.fork(run, repair.turn), run.question
            given = question.but(details=question.details | {"context": text})
            return child if self.arm == "control" else child.but(question=given)
        if self.arm == "control":
            return loop.append(forks.fork(run, repair.turn), run.steps[repair.turn - 1])
        edit = Edit(field="action" if self._rereads else "observation", text=text, call=repair.call)
        child = forks.fork(run, repair.turn, edit)
        if (repair.title and self.arm == "repair") or repair.kind == "withhold":
            # A Lookup that follows has to search the supplied page, and not the withheld one.
            state = {"title": repair.title or None}
            child = child.but(steps=(*child.steps[:-1], child.steps[-1].but(state=state)))
        return child

    def start(self) -> Run:
        return self._fork().but(id=self.id, purpose="diagnosis")

    def _is_stuck(self, run: Run) -> bool:
        last = range(len(run.steps) - _STUCK_AFTER + 1, len(run.steps) + 1)
        if last[0] <= self.repair.turn - self._afresh or len(style_named(run.setup.style).phases) > 1:
            return False
        return set(last) <= {*(move.turn for move in signs.repeats(run)), *signs.rejected_turns(run)}

    def play(self, model: Model, env: Environment, watcher: Watcher) -> Run:
        run = begun = self.start()
        while not run.done:
            run = loop.advance(run, model, env, watcher)
            # A model that misspells once tends to do so again, so the tolerant reader stays on.
            if self._rereads and self.arm == "repair" and (reading := tolerant_reading(run.steps[-1], actions_of(run))):
                edit = Edit(field="action", text=reading[1], call=reading[0])
                run = loop.advance(forks.fork(run, len(run.steps), edit), model, env, watcher)
            if not run.done and self._is_stuck(run):
                run = run.but(status="limit", setup=run.setup.but(max_steps=len(run.steps)))
        return run.but(id=begun.id, branch=begun.branch, purpose=begun.purpose)

    def result(self, ended: Run) -> Trial:
        later = ended.steps[self.repair.turn - self._afresh :]
        return Trial(
            run_id=ended.id,
            right=ended.outcome == "right",
            calls=sum(len(step.calls) for step in later),
            saw_answer=any(reveals_answer(ended, step.observation or "") for step in later),
        )
