"""WebShop's prompts, notation, goals and environment."""

from collections.abc import Mapping, Sequence

from pydantic import ValidationError

from react_core.common.errors import LabError
from react_core.common.language import N_, _
from react_core.common.prompt_templates import say, table_of
from react_core.envs.webshop.catalogue import stored_catalogue
from react_core.envs.webshop.env import ACTIONS, Shop, Storefront
from react_core.envs.webshop.official import folder_questions
from react_core.envs.webshop.own_shop import OWN, asin_of, own_catalogue, own_shop
from react_core.envs.webshop.products import Goal
from react_core.envs.webshop.server import ShopServer, checked_address, require_address, server_named_in
from react_core.envs.webshop.server_shop import ServerShop
from react_core.styles.sparse import SparseTurns
from react_core.trace import Prompt, Question, Run, Step, ToolCall

__all__ = ["folder_questions"]

PROMPTS = {"default": N_("Our own example, played in the built-in shop"), "no-example": N_("The instruction alone")}
SETTINGS = {"server": N_("The WebShop server's address")}


def as_sent(observation: str | None) -> str | None:
    """The authors' code sets a page on lines of its own. A trace reads better without that white space."""
    return f"\n{observation} " if observation and "\n" in observation else observation


class _ShopTurns(SparseTurns):
    def history(self, steps: Sequence[Step], prompt: Prompt) -> str:
        def framed(step: Step) -> Step:
            return step.but(tool_calls=tuple(c.but(observation=as_sent(c.observation)) for c in step.tool_calls))

        return super().history([framed(step) for step in steps], prompt)


NOTATION = _ShopTurns("webshop")


def _example(phase: str, bare: Prompt) -> str:
    """Played afresh, so that its pages cannot drift from the shop's."""
    plan = table_of("webshop/wording")["example"]
    goal = Goal(shop=OWN, asin=asin_of(plan["product"]), **plan["goal"])
    question = goal.question(plan["request"], "")
    shop = Shop(own_catalogue(), goal, question.text)
    state, steps, asins = shop.state_after(()), [], {"asin": goal.asin, "other": asin_of(plan["other"])}
    for thought, action in plan["turns"]:
        effect = shop.act(state, call := ToolCall(action=action.format(**asins)))
        call, state = call.but(observation=effect.observation), effect.state
        steps.append(Step(thought=thought.format(**asins) if phase == "react" else "", tool_calls=(call,)))
    return (NOTATION.question(question) + NOTATION.history(steps, bare)).rstrip() + "\n"


def _number_on_server(question: Question) -> int | None:
    return question.index if server_named_in(question) else None


def _goal_of(question: Question) -> Goal:
    try:
        return Goal.model_validate(question.details.get("goal"))
    except ValidationError:
        raise LabError(
            _(
                "The shop cannot play a typed or logged instruction, whose products and requirements it does not "
                "know. Choose a goal from a dataset."
            )
        ) from None


def prompt(phase: str, name: str, question: Question | None) -> Prompt:
    if question and _number_on_server(question) is None:
        _goal_of(question)
    instruction = say("webshop/wording", "instruction", style=phase, example=name == "default")
    bare = Prompt(instruction=instruction, examples="", actions=ACTIONS)
    return bare.but(examples=_example(phase, bare)) if name == "default" else bare


def settings(chosen: Mapping[str, str]) -> dict[str, str]:
    return {"server": checked_address(chosen["server"]) if chosen.get("server") else ""}


def environment_with(run: Run, chosen: Mapping[str, str]) -> Storefront:
    if (number := _number_on_server(run.question)) is not None:
        return ServerShop(ShopServer(require_address(chosen.get("server"))), number, run.question.text, run.id)
    goal = _goal_of(run.question)
    catalogue = own_catalogue() if goal.shop == OWN else stored_catalogue(goal.shop)
    if catalogue is None:
        raise LabError(_("This run's shop is not in this lab. Add it with: react-lab import questions FOLDER"))
    return Shop(catalogue, goal, run.question.text)


def shipped_questions() -> list[Question]:
    return own_shop().questions
