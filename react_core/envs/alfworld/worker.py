"""The engine's own process: one JSON request a line in, one JSON reply a line out.

The engine is not thread-safe, overwrites sys.argv and swaps sys.stdout. This script imports nothing of ours, so that
the Python of another environment can run it.
"""

# not translated: the whole file. It imports nothing of ours.

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MOST_SLOTS = 16


@dataclass
class GameSlot:
    """A game in progress. Each maps its own copy of a native library, so slots are reused and never dropped."""

    env: Any
    game: str = ""
    actions: tuple[str, ...] = ()
    state: Any = None

    def step(self, action: str) -> bool:
        admissible = action in self.state.admissible_commands
        self.state, _, _ = self.env.step(action)
        self.actions += (action,) * admissible
        return admissible


def _new_slot() -> GameSlot:
    import textworld
    from alfworld.agents.environment.alfred_tw_env import AlfredDemangler
    from textworld.envs.pddl import PddlEnv

    return GameSlot(AlfredDemangler(PddlEnv(textworld.EnvInfos(won=True, admissible_commands=True))))


def _complete(definition: dict[str, str]) -> dict[str, str]:
    """Our own games take the domain and the grammar that come with the engine."""
    if "grammar" in definition:
        return definition
    from alfworld.info import ALFRED_PDDL_PATH, ALFRED_TWL2_PATH

    grammar = Path(ALFRED_TWL2_PATH).read_text().replace("UNKNOWN GOAL", definition["goal"])
    return definition | {"pddl_domain": Path(ALFRED_PDDL_PATH).read_text(), "grammar": grammar}


def _slot_for(slots: list[GameSlot], game: str, actions: tuple[str, ...]) -> tuple[GameSlot, bool]:
    """The slot that has come furthest on the way to this position; else one to load the game on."""
    live = [slot for slot in slots if slot.game == game and slot.actions == actions[: len(slot.actions)]]
    spare = [slot for slot in slots if not slot.game or slot.state.won] or slots[MOST_SLOTS - 1 :]
    slot = max(live, key=lambda each: len(each.actions)) if live else spare[0] if spare else _new_slot()
    slots[:] = [slot, *(each for each in slots if each is not slot)]
    return slot, bool(live)


def answer(slots: list[GameSlot], request: dict[str, Any]) -> dict[str, Any]:
    actions = tuple(request["actions"])
    slot, live = _slot_for(slots, request["game"], actions)
    slot.game = ""  # Until it is known to be sound.
    if not live:
        slot.env.load(_complete(request["definition"]))
        slot.state, slot.actions = slot.env.reset(), ()
    missed = actions[len(slot.actions) :]
    for action in missed:
        if not slot.step(action):
            raise ValueError(f"the earlier action {action!r} is not possible in this game")
    accepted = request["action"] is not None and slot.step(request["action"])
    slot.game, state = request["game"], slot.state
    return {
        "feedback": state.feedback,
        "choices": list(state.admissible_commands),
        "won": bool(state.won),
        "accepted": accepted,
        "loaded": not live,
        "replayed": len(missed),
    }


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # The planner prints from native code.
    slots: list[GameSlot] = []
    for line in sys.stdin:
        try:
            reply = answer(slots, json.loads(line))
        except (Exception, SystemExit) as error:
            reply = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
