"""ALFWorld's prompts, notation, games and environment."""

from react_core.common.errors import LabError
from react_core.common.language import _
from react_core.common.prompt_templates import say
from react_core.envs.alfworld.engine import ENGINE, missing
from react_core.envs.alfworld.env import AlfworldEnvironment, commands
from react_core.envs.alfworld.examples import PROMPTS, examples
from react_core.envs.alfworld.games import KINDS, Game
from react_core.envs.alfworld.official import folder_questions, stored_game
from react_core.envs.alfworld.own_games import own_games
from react_core.styles.sparse import SparseTurns
from react_core.trace import Prompt, Question, Run

__all__ = ["PROMPTS", "folder_questions"]

NOTATION = SparseTurns("alfworld")


def prompt(phase: str, name: str, question: Question | None) -> Prompt:
    if question and "identity" not in question.details:
        raise LabError(_("ALFWorld plays games, not typed questions. Choose a game from the dataset."))
    kind = question.kind if question and question.kind in KINDS else "put"
    wording = "put" if question and question.details.get("wording") == "put" else "move"
    instruction = say("alfworld/wording", "instruction", commands=commands(wording), style=phase)
    return Prompt(instruction=instruction, examples=examples(name, kind, phase, wording), actions=commands(wording))


def game_of(question: Question) -> Game:
    game = own_games().get(str(question.details.get("game"))) or stored_game(str(question.details.get("identity")))
    if game is None:
        raise LabError(_("This run's game is not in this lab. Add it with: react-lab import questions FOLDER"))
    return game


def environment(run: Run) -> AlfworldEnvironment:
    if cure := missing():
        raise LabError(cure)
    return AlfworldEnvironment(game_of(run.question), ENGINE)


def shipped_questions() -> list[Question]:
    return [game.question(name) for name, game in own_games().items()]
