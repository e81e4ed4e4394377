"""Talks to worker.py. One worker serves every thread, and is started again if it dies."""

import atexit
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from react_core.common.errors import LabError, Outage, one_line
from react_core.common.language import _
from react_core.common.paths import home, make_folder
from react_core.envs.alfworld.games import Game
from react_core.trace import Record

SETTING = "REACT_LAB_ALFWORLD_PYTHON"
_TIMEOUT = 300
"""Seconds. The first request also imports the engine."""


class Position(Record):
    feedback: str
    choices: tuple[str, ...]
    won: bool
    accepted: bool
    loaded: bool
    """The game had to be loaded, since no live copy was on the way to this position."""
    replayed: int


def missing() -> str | None:
    """How to get the engine, if it is not here."""
    if chosen := os.environ.get(SETTING):
        cure = _("Point it at the Python of an environment that has the package alfworld.")
        return (
            None
            if shutil.which(chosen)
            else _(
                "{setting} names {chosen}, which is not a program. {our_cure}",
                setting=SETTING,
                chosen=chosen,
                our_cure=cure,
            )
        )
    if importlib.util.find_spec("alfworld"):
        return None
    return _(
        "Playing ALFWorld needs its engine. In ReAct Lab's folder, run: pip install '.[alfworld]'. "
        "It compiles for some minutes, and needs Linux, WSL or an Intel Mac."
    )


class GameEngine:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._worker: subprocess.Popen[str] | None = None

    def _started(self) -> subprocess.Popen[str]:
        if self._worker is None or self._worker.poll() is not None:
            self.close()
            if cure := missing():
                raise LabError(cure)
            folder = make_folder(home() / "alfworld")
            with (folder / "engine.log").open("w") as log:
                self._worker = subprocess.Popen(
                    [os.environ.get(SETTING) or sys.executable, "-P", str(Path(__file__).with_name("worker.py"))],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    text=True,
                    env=os.environ | {"ALFWORLD_DATA": str(folder)},
                    start_new_session=True,  # Ctrl-C lets a batch finish its turn.
                )
        return self._worker

    def _exchange(self, request: str) -> str:
        worker = self._started()
        assert worker.stdin
        assert worker.stdout
        watchdog = threading.Timer(_TIMEOUT, worker.kill)
        watchdog.daemon = True
        watchdog.start()
        reply = ""
        try:
            with suppress(BrokenPipeError):
                print(request, file=worker.stdin, flush=True)
                reply = worker.stdout.readline()
        finally:
            watchdog.cancel()
            if not reply:
                self.close()  # A late reply must never answer the next request.
        return reply

    def play(self, game: Game, actions: Sequence[str] = (), action: str | None = None) -> Position:
        """The position after `actions`, which were all accepted before, and then `action`."""
        request = json.dumps({"game": game.id, "definition": game.definition, "actions": actions, "action": action})
        with self._lock:
            line = self._exchange(request)
        if not line.startswith("{"):
            log = home() / "alfworld" / "engine.log"
            raise Outage(_("The ALFWorld engine stopped. Try again, and if it stops again read {log}.", log=log))
        reply = json.loads(line)
        if "error" in reply:
            cure = _("Check the engine's installation and the game's file.")
            raise Outage(
                _(
                    "The ALFWorld engine could not play this game ({error}). {our_cure}",
                    error=one_line(reply["error"], 160),
                    our_cure=cure,
                )
            )
        return Position.model_validate(reply)

    def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            try:
                # Given the time, it removes its temporary copies of the planner.
                worker.communicate(timeout=3)
            except (subprocess.TimeoutExpired, OSError):
                worker.kill()
                worker.wait()


ENGINE = GameEngine()
atexit.register(ENGINE.close)
