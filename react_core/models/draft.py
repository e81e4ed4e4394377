"""A reply while it streams in."""

from dataclasses import dataclass, field
from typing import Any, Literal

from react_core.common.remarks import Remark, remark
from react_core.common.storable import LARGEST_COUNT
from react_core.models.faults import HIDDEN
from react_core.models.keys import PLACEHOLDER
from react_core.models.wire import Json
from react_core.trace import Reply

Ending = Literal["stop", "length", "refusal"]


def _is_secret(key: str) -> bool:
    """Servers that need no key are often given a plain word, and a model may write that word too."""
    return key != PLACEHOLDER and len(key) >= (16 if key.isalpha() else 6)


def _clean(value: Any, key: str) -> Any:
    if isinstance(value, dict):
        return {name: _clean(each, key) for name, each in value.items()}
    if isinstance(value, list):
        return [_clean(each, key) for each in value]
    if not isinstance(value, str):
        return value
    # JSON can carry half of a surrogate pair, which no database will store.
    whole = value if value.isascii() else value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return whole.replace(key, HIDDEN) if _is_secret(key) else whole


@dataclass
class PartialReply:
    text: str = ""
    ending: Ending | None = None
    """None until the server has said that the reply is over."""
    has_thought: bool = False
    """The model spent tokens on thinking."""
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int = 0
    notes: list[Remark] = field(default_factory=list)
    tool_uses: dict[object, Json] = field(default_factory=dict)
    thinking: dict[object, Json] = field(default_factory=dict)
    refusing: bool = False
    refusal_category: str = ""

    def refuse(self, category: object = None) -> None:
        self.ending, self.refusal_category = "refusal", str(category or "")
        self.notes.append(remark("refused_as", category=self.refusal_category) if category else remark("refused"))

    def so_far(self, key: str) -> str:
        """The text, short of any key that has begun to arrive."""
        text: str = _clean(self.text, key)
        begun = text.find(key[:6], -len(key)) if _is_secret(key) else -1
        return text[:begun] if begun >= 0 and key.startswith(text[begun:]) else text

    def reply(self, key: str) -> Reply:
        fields = {
            **{name: getattr(self, name) for name in ("text", "ending", "refusal_category")},
            **{name: getattr(self, name) for name in ("input_tokens", "output_tokens", "cached_tokens")},
            "tool_uses": list(self.tool_uses.values()),
            "thinking": [block for key, block in self.thinking.items() if self.tool_uses or key != "text"],
        }
        remarks = [remark(each.kind, **_clean(each.values, key)) for each in self.notes]
        reply = Reply.model_validate(_clean(fields, key) | {"notes": remarks})
        counts = (reply.input_tokens, reply.output_tokens, reply.cached_tokens)
        if all(0 <= (count or 0) <= LARGEST_COUNT for count in counts):
            return reply
        # The text has been paid for, so it is kept.
        notes = (*reply.notes, remark("counts_unusable"))
        return reply.but(input_tokens=None, output_tokens=None, cached_tokens=0, notes=notes)
