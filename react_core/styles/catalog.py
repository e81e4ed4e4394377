"""The prompt styles. A hybrid is two simple styles, called its phases, one after the other."""

from dataclasses import dataclass

from react_core.common.errors import LabError
from react_core.common.language import N_, NP_, _, pgettext

CLOSED_BOOK = ("standard", "cot", "cot-sc")
SAMPLING_TEMPERATURE = 0.7


@dataclass(frozen=True)
class Style:
    title: str
    summary: str
    phases: tuple[str, ...]


STYLES = {
    "standard": Style("Standard", N_("Answers at once, from memory."), ("standard",)),  # not translated: the name
    "cot": Style("CoT", N_("Reasons once from memory, then answers."), ("cot",)),
    "cot-sc": Style("CoT-SC", N_("Samples many CoT answers and takes the majority."), ("cot-sc",)),
    "act": Style("Act", N_("Acts and observes, with no thoughts."), ("act",)),  # not translated: the name
    "react": Style("ReAct", N_("Thinks, acts and observes, turn by turn."), ("react",)),
    "react-then-cot-sc": Style("ReAct → CoT-SC", N_("Votes when ReAct runs out of turns."), ("react", "cot-sc")),
    "cot-sc-then-react": Style("CoT-SC → ReAct", N_("Looks things up when the vote is weak."), ("cot-sc", "react")),
    "react-tools": Style(
        NP_("style", "ReAct (native tools)"), N_("ReAct through the provider's tool calls."), ("react-tools",)
    ),
    "react-im": Style("ReAct-IM", N_("Its thoughts only restate the goal and the current subgoal."), ("react-im",)),
}


def style_named(name: str) -> Style:
    if name not in STYLES:
        raise LabError(_("There is no style {name!r}. Choose from: {names}.", name=name, names=", ".join(STYLES)))
    return STYLES[name]


def style_title(name: str) -> str:
    return pgettext("style", STYLES[name].title) if name in STYLES else name
