"""A server's products and reward, behind the same pages as ours. The server keeps nothing that a run needs."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import ValidationError

from react_core.common.errors import StaleGoal, one_line
from react_core.common.language import _
from react_core.envs.base import Effect
from react_core.envs.webshop.env import SHOWN, Storefront
from react_core.envs.webshop.markup import ServerPage
from react_core.envs.webshop.products import ItemPage, Listing
from react_core.envs.webshop.reward import price_requirement, type_requirement
from react_core.envs.webshop.server import ShopServer
from react_core.trace import Record, Requirement, State, ToolCall, new_id, stable_id

_NO_CAP = 1_000_000
_COMMANDS = ("<r>", "<a>", "<c>", "<q>")
"""As a whole query, these ask the server for random products or a category."""


def _literal(value: object) -> str:
    """The server reads it as Python. Even quoted, a slash would end its part of the path."""
    return repr(value).replace("/", r"\x2f")


def _keywords(query: str) -> str:
    """As the notebook sends it, or as the server's own form does where that would not arrive as text."""
    query = query.encode(errors="replace").decode() + " " * (query in _COMMANDS)
    is_plain = query.isprintable() and query.strip(". ") and "/" not in query and not query.startswith("[")
    return query if is_plain else _literal([query])


class _Shares(Record):
    """How much of each kind of requirement was met. The server does not say which ones."""

    r_type: float
    r_att: float
    r_option: float | None = None
    r_price: float


class _Receipt(Record):
    """What the page after a purchase holds, out of sight."""

    shares: _Shares
    attributes: list[str]
    options: list[str] | dict[str, str]
    cap: float


def _together(kind: str, wanted: Sequence[str], share: float) -> Requirement:
    some = f" ({round(share * len(wanted))}/{len(wanted)})" if 0 < share < 1 else ""
    return Requirement(kind=kind, text=", ".join(wanted) + some, met=share >= 1)


def _requirements(page: ServerPage) -> list[Requirement]:
    fields = {"shares": "reward_info", "attributes": "goal-attrs", "options": "goal-options", "cap": "goal-price"}
    try:
        receipt = _Receipt.model_validate({name: page.value(field) for name, field in fields.items()})
    except ValidationError:
        return []
    shares, options = receipt.shares, receipt.options
    options = list(options.values()) if isinstance(options, dict) else options
    return [
        type_requirement(page.field("goal-query"), shares.r_type),
        _together("attribute", receipt.attributes, shares.r_att),
        *([] if shares.r_option is None else [_together("option", options, shares.r_option)]),
        price_requirement(None if receipt.cap >= _NO_CAP else receipt.cap, met=shares.r_price >= 1),
    ]


@dataclass(frozen=True)
class ServerShop(Storefront):
    server: ShopServer
    number: int
    instruction: str
    run_id: str

    def _require_same(self, instruction: str) -> None:
        if instruction != self.instruction:
            raise StaleGoal(
                _(
                    "The server's goal {number} is no longer this run's, as happens when a restart draws new price "
                    "caps. It now reads “{instruction}”. Start a new run; a batch does so when it is resumed.",
                    number=self.number,
                    instruction=one_line(instruction, 400),
                )
            )

    def _session(self, visitor: str) -> str:
        """Opened before every page, since a restart loses it. The server takes the goal from the end of its name."""
        session = f"{stable_id(visitor)}_fixed_{self.number}"
        self._require_same(self.server.page(session).instruction())
        return session

    def _get(self, route: str, *parts: str) -> ServerPage:
        page = self.server.page(route, self._session(self.run_id), *parts)
        self._require_same(page.instruction())
        return page

    def _find(self, query: str) -> State:
        total, listed = self._get("search_results", _keywords(query), "1").results()
        return {"query": query, "hits": [asin for asin, _lines in listed], "total": total, "shown": listed[:SHOWN]}

    def _listed(self, state: State) -> list[Listing]:
        return list(state["shown"])

    def _item(self, state: State) -> ItemPage:
        return self._get("item_page", state["asin"], _keywords(state["query"]), "1", _literal(state["chosen"])).item()

    def _details(self, state: State) -> list[str]:
        place = (state["asin"], _keywords(state["query"]), "1", state["page"], _literal(state["chosen"]))
        return self._get("item_sub_page", *place).details()

    def _judge(self, state: State) -> tuple[float, Sequence[Requirement]]:
        # A purchase ends its session, so each has its own, even where forks share this environment.
        page = self.server.page("done", self._session(new_id()), state["asin"], _literal(state["chosen"]))
        reward = page.reward()
        self._require_same(page.field("goal-instruction-text") or self.instruction)
        return reward, _requirements(page)

    def act(self, state: State, call: ToolCall) -> Effect:
        with self.server.visiting():
            return super().act(state, call)
