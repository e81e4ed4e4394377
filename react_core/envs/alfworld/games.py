"""A game, and what can be told from its files without the engine: goal, wording and opening scene."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from react_core.common.prompt_templates import say
from react_core.trace import Question, stable_id

KINDS = ("put", "clean", "heat", "cool", "examine", "two-object")
_RECEPTACLE = re.compile(r"(?<!\S)([^\s?]+_bar_\S+) - receptacle")
_GOAL = re.compile(r'"Your task is to: ([^"\n]{1,300}?)\.?"')
_GOAL_SIGNS = {"istoggled": "examine", "isclean": "clean", "ishot": "heat", "iscool": "cool", "(not (=": "two-object"}


@dataclass(frozen=True)
class Game:
    definition: dict[str, str]
    """`pddl_problem`, with either `pddl_domain` and `grammar`, or for a game of our own the `goal`."""

    @cached_property
    def id(self) -> str:
        return stable_id(*(text for _, text in sorted(self.definition.items())))

    @property
    def goal(self) -> str | None:
        found = _GOAL.search(self.definition.get("grammar", ""))
        return found[1] if found else self.definition.get("goal")

    @property
    def wording(self) -> str:
        """Older games take `put X in/on Y`, newer ones `move X to Y`. Each ignores the other's command."""
        return "put" if '"put {o} in/on {r}"' in self.definition.get("grammar", "") else "move"

    @property
    def kind(self) -> str:
        goal = " ".join(self.definition["pddl_problem"].lower().rpartition("(:goal")[2].split())
        return next((kind for sign, kind in _GOAL_SIGNS.items() if sign in goal), "put")

    @cached_property
    def receptacles(self) -> list[str]:
        """Named and ordered as the engine does it: sorted by id, and numbered downwards."""
        ids = sorted(set(_RECEPTACLE.findall(self.definition["pddl_problem"].lower())))
        names = [each.partition("_bar_")[0] + "basin" * ("basin" in each) for each in ids]
        left, numbered = Counter(names), []
        for name in names:
            numbered.append(f"{name} {left[name]}")
            left[name] -= 1
        return numbered

    @property
    def scene(self) -> str:
        return say("alfworld/wording", "scene", receptacles=self.receptacles)

    @property
    def first_choices(self) -> list[str]:
        has_help = "grammar" not in self.definition or 'template :: "help"' in self.definition["grammar"]
        # not translated
        return sorted([*(f"go to {each}" for each in self.receptacles), "inventory", "look", *["help"] * has_help])

    def question(self, name: str) -> Question:
        """It names the game and does not hold it: the engine runs a grammar as code, and runs can be imported."""
        details = {"identity": self.id, "game": name, "wording": self.wording}
        opening = {"scene": self.scene, "choices": self.first_choices}
        return Question(text=f"{self.goal}.", task="alfworld", kind=self.kind, details=details | opening)
