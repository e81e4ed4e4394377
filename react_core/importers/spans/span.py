"""One span, whichever tracer wrote it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from react_core.common.language import N_
from react_core.importers.messages import Message

NO_AGENT = N_("It has no span of a model, a tool or an agent.")

Kind = Literal["model", "tool", "agent", "retriever", ""]
# not translated
_KIND_NAMES: dict[Kind, str] = {
    "model": "llm generation chat chat_model chat.completions completion text_completion generate_content call_llm"
    " dogenerate dostream",
    "tool": "tool execute_tool toolcall",
    "agent": "agent invoke_agent generatetext streamtext generateobject streamobject",
    "retriever": "retriever retrieval",
}
_KINDS = {name: kind for kind, names in _KIND_NAMES.items() for name in names.split()}


@dataclass(slots=True, eq=False)
class Span:
    id: str
    parent: str
    name: str
    start: float
    """In seconds, or 0 where the file has no times."""
    end: float
    kind: Kind = ""
    inputs: list[Any] = field(default_factory=list)
    """A tracer may record the same thing in several forms. The best comes first."""
    outputs: list[Any] = field(default_factory=list)
    system: Any = None
    tools: list[Any] = field(default_factory=list)
    tool: str = ""
    call_id: str = ""
    agent: str = ""
    model: str = ""
    error: str | None = None
    tokens: tuple[Any, Any] = (None, None)
    metadata: dict[str, Any] = field(default_factory=dict)
    sent: list[Message] = field(default_factory=list)
    """This and what follows is worked out from the rest, and from the tree."""
    reply: list[Message] = field(default_factory=list)
    within: "Span | None" = None
    """The span of the agent that it is part of."""


def kind_named(name: object) -> Kind:
    return _KINDS.get(str(name).strip('"').lower(), "")


def graph_node(metadata: Mapping[str, Any]) -> str:
    """The agent, as LangChain names it: by its own name, or else by the node of LangGraph that it runs in."""
    path = [each.partition(":")[0] for each in word(metadata, "langgraph_checkpoint_ns").strip('"').split("|")]
    nodes = [each for each in path if each not in ("agent", "model", "tools")]
    return word(metadata, "lc_agent_name").strip('"') or (nodes[-1] if nodes else "")


def first(fields: Mapping[str, Any], *names: str) -> Any:
    for name in names:
        if (value := fields.get(name)) is not None and value != "":
            return value
    return None


def word(fields: Mapping[str, Any], *names: str) -> str:
    value = first(fields, *names)
    return str(value) if isinstance(value, str | int) else ""


def seconds(moment: Any) -> float:
    """From a date, or from a count since 1970 in any unit down to nanoseconds."""
    if isinstance(moment, list):  # The JavaScript SDK's seconds and nanoseconds.
        whole, nanos = moment
        return float(whole + nanos / 1e9)
    if isinstance(moment, str) and moment[4:5] == "-":
        date = datetime.fromisoformat(moment)
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    count = float(moment or 0)
    return count / next((unit for unit in (1e9, 1e6, 1e3) if count > unit * 1e8), 1)
