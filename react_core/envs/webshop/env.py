"""The shop's pages and buttons. The state is where the customer stands, so a fork is a copy."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from react_core.common.language import english
from react_core.common.prompt_templates import table_of
from react_core.envs.base import Effect
from react_core.envs.scene import intended_choice
from react_core.envs.webshop.catalogue import Catalogue
from react_core.envs.webshop.products import Goal, ItemPage, Listing
from react_core.envs.webshop.reward import judge, loose_matches
from react_core.trace import Requirement, State, Step, ToolCall

ACTIONS = ("search", "click")
BACK, PREVIOUS, NEXT, BUY = "Back to Search", "< Prev", "Next >", "Buy Now"  # not translated
_DETAILS = ("Description", "Features", "Reviews")  # not translated
# The notebook shows three results, but lets the model click any of the ten on the server's page.
SHOWN, _ON_A_PAGE = 3, 10


def _say(part: str, **values: object) -> str:
    return str(table_of("webshop/wording")["shop"][part]).format(**values)


def _buttons(*names: str) -> list[str]:
    return [f"[{name}] " for name in names]


def _option_row(name: str, values: Sequence[str], chosen: Sequence[str]) -> str:
    return f"{name} " + "".join(f"[[{value}]]" if value in chosen else f"[{value}]" for value in values)


class Storefront(ABC):
    """What a click does and how a page is worded, wherever the products and the reward come from."""

    instruction: str

    @abstractmethod
    def _find(self, query: str) -> State:
        """The `hits` on the first page, their `total`, and whatever else the pages after it need."""

    @abstractmethod
    def _listed(self, state: State) -> list[Listing]: ...

    @abstractmethod
    def _item(self, state: State) -> ItemPage: ...

    @abstractmethod
    def _details(self, state: State) -> list[str]: ...

    @abstractmethod
    def _judge(self, state: State) -> tuple[float, Sequence[Requirement]]: ...

    def state_after(self, steps: Sequence[Step]) -> State:
        state: State = {"page": "start", "choices": []}
        for call in (call for step in steps for call in step.tool_calls):
            state = self.act(state, call).state
        return state

    def _page(self, state: State) -> tuple[list[str], list[str]]:
        """Its lines, and what can be clicked on it."""
        if state["page"] == "start":
            return [_say("start", text=self.instruction)], []
        if state["page"] == "results":
            lines = [*_buttons(BACK), _say("results", total=state["total"]), *_buttons(NEXT)]
            for asin, texts in self._listed(state):
                lines += [*_buttons(asin), *(f"{text} " for text in texts)]
            return lines, [*state["hits"][:SHOWN], BACK]
        lines = _buttons(BACK, PREVIOUS)
        if state["page"] in _DETAILS:
            return lines + [f"{text} " for text in self._details(state) if text.strip()], [PREVIOUS, BACK]
        item = self._item(state)
        lines += [_option_row(name, values, list(state["chosen"].values())) for name, values in item.options.items()]
        lines += [item.text, *_buttons(*_DETAILS, BUY)]
        values = dict.fromkeys(value for values in item.options.values() for value in values)
        return lines, [*values, *_DETAILS, BUY, PREVIOUS, BACK]

    def _show(self, state: State, **changes: Any) -> Effect:
        lines, buttons = self._page(state | changes)
        choices = [f"click[{button}]" for button in buttons]
        return Effect("\n".join(lines).removesuffix(" "), state | changes | {"choices": choices})

    def _buy(self, state: State) -> Effect:
        chosen = list(state["chosen"].values())
        reward, requirements = self._judge(state)
        return Effect(
            _say("score", reward=reward),
            state | {"choices": []},
            note=loose_matches(requirements, chosen),
            done=True,
            answer=state["asin"] + (f" ({', '.join(chosen)})" if chosen else ""),
            reward=reward,
            requirements=tuple(requirements),
        )

    def _click_on_item(self, state: State, button: str) -> Effect | None:
        if button == BUY:
            return self._buy(state)
        if button in (*_DETAILS, PREVIOUS):
            return self._show(state, page="results" if button == PREVIOUS else button)
        options = self._item(state).options
        # A value that stands in two groups belongs to the later one.
        group = {value: name for name, values in options.items() for value in values}.get(button)
        if group is None:
            return None
        # The shop's answer reads as if both were chosen now.
        before = state["chosen"].get(group, button)
        note = english("This takes the place of {option}.", option=before) if before != button else ""
        return Effect(_say("clicked", option=button), state | {"chosen": state["chosen"] | {group: button}}, note=note)

    def _click(self, state: State, button: str) -> Effect | None:
        page = state["page"]
        if button == BACK and page != "start":
            return self._show({"page": "start"})
        if page == "item":
            return self._click_on_item(state, button)
        if page == "results":
            return self._show(state, page="item", asin=button, chosen={}) if button in state["hits"] else None
        if button == PREVIOUS and page in _DETAILS:
            return self._show(state, page="item")
        if button in (BACK, PREVIOUS, NEXT, BUY, *_DETAILS):
            return None
        return replace(self._show(state), note=english("This page has no such button, so the shop shows it again."))

    def _search(self, state: State, query: str) -> Effect | None:
        if state["page"] != "start":
            return None
        return self._show(state, page="results", **self._find(query))

    def act(self, state: State, call: ToolCall) -> Effect:
        """An action that is well formed but not possible on this page is not `rejected`: it has no effect."""
        known = call.name in ACTIONS
        if known and (effect := (self._search if call.name == "search" else self._click)(state, call.argument)):
            return effect
        meant = intended_choice(call.action, state["choices"])
        note = english("This page words it: {meant}", meant=meant) if meant else _why_not(call) if known else ""
        return Effect(_say("invalid"), state, rejected=not known or bool(meant), note=note)


@dataclass(frozen=True)
class Shop(Storefront):
    catalogue: Catalogue
    goal: Goal
    instruction: str

    def _find(self, query: str) -> State:
        hits = self.catalogue.search(query)
        return {"hits": hits[:_ON_A_PAGE], "total": len(hits)}

    def _listed(self, state: State) -> list[Listing]:
        shown = map(self.catalogue.product, state["hits"][:SHOWN])
        return [(product.asin, (product.title, product.price_tag)) for product in shown]

    def _item(self, state: State) -> ItemPage:
        product = self.catalogue.product(state["asin"])
        return ItemPage(product.options, _say("item", title=product.title, price=product.price_tag))

    def _details(self, state: State) -> list[str]:
        product = self.catalogue.product(state["asin"])
        # not translated
        texts = {"Description": [product.description], "Features": [f" {each}" for each in product.features]}
        return texts.get(state["page"], [])

    def _judge(self, state: State) -> tuple[float, Sequence[Requirement]]:
        meant, bought = self.catalogue.product(self.goal.asin), self.catalogue.product(state["asin"])
        return judge(self.goal, meant, bought, list(state["chosen"].values()))


def _why_not(call: ToolCall) -> str:
    if call.name == "search":
        return english("Only the start page can search.")
    if call.argument == NEXT:
        return english("As in the authors' code, the results cannot be paged.")
    return english("This page has no such button.")
