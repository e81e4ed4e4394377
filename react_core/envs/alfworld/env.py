"""The environment. The engine's state cannot be saved, so ours is the list of accepted actions that leads to it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from react_core.common.language import english
from react_core.common.prompt_templates import table_of
from react_core.envs.alfworld.engine import GameEngine
from react_core.envs.alfworld.games import Game
from react_core.envs.base import Effect
from react_core.envs.scene import intended_choice
from react_core.trace import State, Step, ToolCall

# The authors' code drops this from older games, where it names a place that the player cannot use.
_ARRIVAL = re.compile(r"^You arrive at loc \d+\. ")
_AT_A_PLACE = re.compile(r"(?:open|close|(?:take|put|move|clean|heat|cool) [a-z]+ \d+ \S+) (?P<place>[a-z]+ \d+)")


def commands(wording: str) -> tuple[str, ...]:
    words = table_of("alfworld/wording")
    return tuple(words["placing"][wording] if each == "PLACING" else each for each in words["commands"])


def _why_not(action: str, choices: Sequence[str]) -> str:
    """The game says only "Nothing happens." What it would have accepted often tells the reader why."""
    if meant := intended_choice(action, choices):
        return english("This game words it: {meant}", meant=meant)
    if not (named := _AT_A_PLACE.fullmatch(action)):
        return ""
    if f"go to {named['place']}" in choices:  # not translated
        return english("It has to go to {place} first.", place=named["place"])
    if action.startswith(("take ", "put ", "move ")) and f"open {named['place']}" in choices:  # not translated
        return english("{place} is closed.", place=named["place"])
    return ""


@dataclass(frozen=True)
class AlfworldEnvironment:
    game: Game
    engine: GameEngine

    def state_after(self, steps: Sequence[Step]) -> State:
        state: State = {"actions": [], "choices": self.game.first_choices}
        for step in steps:
            for call in step.tool_calls:
                state = self.act(state, call).state
        return state

    def _is_command(self, action: str) -> bool:
        forms = (*commands(self.game.wording), "slice … with …", "inventory", "look")
        return any(re.fullmatch(form.replace("…", r"[a-z]+ \d+"), action) for form in forms)

    def act(self, state: State, call: ToolCall) -> Effect:
        """A command that is well formed but impossible just now is a mistake about the world, and not `rejected`."""
        action, before = call.action.strip(), state.get("actions", [])
        position = self.engine.play(self.game, before, action)
        return Effect(
            observation=_ARRIVAL.sub("", position.feedback.strip()),
            state={"actions": [*before, action] if position.accepted else before, "choices": list(position.choices)},
            rejected=not position.accepted and not self._is_command(action),
            note="" if position.accepted else _why_not(action, position.choices),
            done=position.won,
            reward=1.0 if position.won else None,
        )
