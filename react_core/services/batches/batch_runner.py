"""Takes each run of a batch to its end, and decides whether an outage pauses one run or stops them all."""

from collections.abc import Callable, Iterable

from react_core import loop
from react_core.common.errors import LabError, Outage, OverBudget, RunOutage
from react_core.common.language import _
from react_core.common.progress import Watcher
from react_core.models.registry import open_model
from react_core.services.batches.caps import MeteredModel, SpendingMeter
from react_core.services.batches.prices import price_of
from react_core.services.lab import Lab
from react_core.services.runs.calls import LONGEST_WAIT, CachedModel, PacedModel, pause
from react_core.services.runs.settings import environment_in
from react_core.store.leases import leases_on
from react_core.store.runs import add_run, find_run, save_progress
from react_core.trace import ModelSpec, Run

RETRIES = 4
MOST_PAUSES_IN_A_ROW = 8


class Runner:
    """Shared by the batch's threads."""

    def __init__(
        self,
        lab: Lab,
        uid: str,
        meter: SpendingMeter,
        models: Iterable[ModelSpec],
        on_turn: Callable[[Run], None],
        shop: str | None,
    ) -> None:
        self._lab, self._on_turn, self._shop = lab, on_turn, shop
        self._models = {
            spec: CachedModel(lab, PacedModel(MeteredModel(open_model(spec), price_of(lab, spec), meter)), RETRIES, uid)
            for spec in models
        }
        self._pauses: list[str] = []
        """The runs that have paused since one last ended."""

    def settle(self, planned: Run, watcher: Watcher) -> tuple[Run, bool]:
        """The run, ended, paused or in need of input, and whether it was found ended."""
        leases, key = leases_on(self._lab.db), f"batch-run:{planned.id}"
        while not leases.take(key):
            pause(0.2, watcher)
        try:
            stored = find_run(self._lab.db, planned.id)
            if stored and stored.done:
                return stored, True
            return self._finish(planned, stored, watcher), False
        finally:
            leases.release(key)

    def _save(self, stored: Run | None, run: Run) -> Run:
        db = self._lab.db
        if not (add_run(db, run) if stored is None else save_progress(db, stored, run)):
            raise LabError(
                _("The run {id} was changed or deleted while the batch worked on it. Start it again.", id=run.id)
            )
        return run

    def _finish(self, planned: Run, stored: Run | None, watcher: Watcher) -> Run:
        """A run is stored with its first turn, so a batch that cannot begin leaves no empty runs."""
        run = loop.tried_again(stored or planned)
        model, env = self._models[run.setup.model], environment_in(self._lab, run, self._shop)
        while not run.done and run.status != "needs_input":
            watcher.check()
            try:
                run = stored = self._save(stored, loop.advance(run, model, env, watcher))
            except OverBudget:
                raise
            except Outage as outage:
                paused = run.but(status="paused", outage=str(outage))
                if stored or outage.passing or isinstance(outage, RunOutage):
                    self._save(stored, paused)
                self._stop_if_hopeless(run, outage)
                return paused
            self._on_turn(run)
        self._pauses.clear()
        return run

    def _stop_if_hopeless(self, run: Run, outage: Outage) -> None:
        if (outage.retry_after or 0) > LONGEST_WAIT:
            raise outage
        # A second failure may be this run's own, such as a history that is too long. It must not bar the rest.
        if run.status == "paused":
            return
        if not (outage.passing or isinstance(outage, RunOutage)):
            raise outage
        self._pauses.append(run.id)
        if len(self._pauses) >= MOST_PAUSES_IN_A_ROW:
            raise Outage(
                _(
                    "{most_pauses_in_a_row} runs in a row met an outage, so the batch stopped. {our_outage}",
                    most_pauses_in_a_row=MOST_PAUSES_IN_A_ROW,
                    our_outage=outage,
                )
            )
