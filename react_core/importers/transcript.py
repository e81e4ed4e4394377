"""One run written as labelled text: `Thought 1:`, `Action 1:`, `Observation 1:` and their other spellings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from react_core.common.language import english
from react_core.importers.draft import DraftRun, decoded, is_rejection, named_action, tidy_action, verdict_of
from react_core.importers.fields import as_index, fill_in, printed_dictionary
from react_core.trace import Step, ToolCall

# not translated
_KINDS = {
    "thought": ("thought", "思考"),
    "input": ("action input", "action_input"),
    "action": ("action", "act", "动作", "行动"),
    "observation": ("observation", "obs", "观察"),
    "final": ("final answer", "最终结果", "最终答案"),
    "answer": ("answer", "答案"),
    "question": ("question", "问题"),
    "claim": ("claim",),
}
_KIND_OF = {word: kind for kind, words in _KINDS.items() for word in words}
_LOGGER = r"(?:(?:\[?[0-9]{4}-[0-9]{2}-[0-9]{2}[ T][0-9]{2}:|DEBUG:|INFO:).{0,100}?[-|:\]])?"
"""The time, level and name that a logger puts before a line."""
_SYMBOLS = "\u2600-\u27bf\ufe0f\U0001f300-\U0001faff"
_LABEL = re.compile(
    rf"{_LOGGER}[ \t>#*_{_SYMBOLS}]{{0,12}}(?:([0-9]{{1,9}})[ \t](?=question|claim))?({'|'.join(_KIND_OF)})"
    r"[ \t]{0,3}([0-9]{1,4})?[ *_]{0,4}[:：](?:[*_]{2}(?=\s|$))?",
    re.IGNORECASE | re.ASCII,
)
_GOLD = re.compile(r"\s{0,12}(?:(?:correct|gold|expected|true) answer|gold|ground[ _]truth) ?:(.*)", re.IGNORECASE)
_RULE = re.compile(r"\s{0,12}(?:[-=#*_]{5}|```\s*$|> Finished chain)")
_ROUND_MARK = re.compile(r"\s{0,12}(?:<第.{1,6}轮>|-{2,4} ?(?:第.{1,6}[步轮]|Step [0-9]{1,4}) ?-{2,4})\s*")
_RETRY = "ohh..."
_RETRIED = english("The reply held no readable action, so the source asked again.")


@dataclass
class TranscriptPart:
    kind: str
    number: int | None = None
    """The turn, or for a question its index."""
    lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()

    @property
    def asks(self) -> bool:
        return self.kind in ("question", "claim")


def labelled(line: str) -> TranscriptPart | None:
    if line.startswith(_RETRY):
        return TranscriptPart("retry")
    # Text copied from a web page has no-break spaces.
    if (label := _LABEL.match(line.replace("\xa0", " "))) is None:
        return None
    part = TranscriptPart(_KIND_OF[label[2].lower()], lines=[line[label.end() :]])
    part.number = as_index(label[1] if part.asks else label[3])
    return part


def _opens(part: TranscriptPart, current: TranscriptPart) -> bool:
    """Whether a label is meant as one. Tools return text that looks like labels, and so do broken replies."""
    if current.kind == "retry":
        return part.kind == "thought"
    if part.asks:
        return current.kind == "opening"
    if current.kind == "observation":
        unnumbered = current.number is not None and part.number is None
        return part.kind in ("retry", "final") or (part.kind in ("thought", "action") and not unnumbered)
    return current.kind != "final" or part.kind in ("observation", "thought")


def _parts(lines: Sequence[str]) -> list[TranscriptPart]:
    parts = [TranscriptPart("opening")]
    for line in lines:
        if (part := labelled(line)) and _opens(part, parts[-1]):
            parts.append(part)
        elif not _ROUND_MARK.fullmatch(line):
            parts[-1].lines.append(line)
    return parts


def _take_notes(part: TranscriptPart, draft: DraftRun) -> dict[str, object]:
    """Cuts off what the log printed after a part: the gold answer, a verdict, a result dictionary, a ruled line."""
    end, result = len(part.lines), {}
    for position, line in enumerate(part.lines[1:], 1):
        if gold := _GOLD.match(line.replace("\xa0", " ")):
            draft.gold = draft.gold or gold[1].strip() or None
        elif part.kind != "observation" and (score := verdict_of(line)) is not None:
            draft.score = score
        elif (printed := printed_dictionary(line)) and ("gt_answer" in printed or {"input", "output"} <= set(printed)):
            result = printed
        elif not _RULE.match(line) or (line.strip() == "```" and "```" in "".join(part.lines[:2])):
            continue
        end = min(end, position)
    del part.lines[end:]
    return result


def _action(part: TranscriptPart, following: TranscriptPart | None) -> str:
    if following and following.kind == "input":
        argument = following.text.removesuffix("\nObserv").strip()
        quoted = re.fullmatch(r'"([^"]*)"', argument)
        return named_action(part.text.strip("`*"), quoted[1] if quoted else decoded(argument))
    blob = decoded(part.text.strip("`").removeprefix("json"))
    if isinstance(blob, dict) and isinstance(name := blob.get("action"), str):
        # not translated
        return named_action("Finish" if name == "Final Answer" else name, blob.get("action_input", ""))
    return tidy_action(part.text)


def _steps(parts: Sequence[TranscriptPart]) -> Iterator[Step]:
    thoughts: list[str] = []
    calls: list[ToolCall] = []
    problem, turn, written = None, None, ""
    for part, following in zip(parts, [*parts[1:], None], strict=False):
        # Actions that share a number were made together.
        together = part.kind == "action" and part.number is not None and part.number == turn
        if calls and part.kind not in ("observation", "input") and not together:
            yield Step(thought="\n".join(thoughts).strip(), tool_calls=tuple(calls), format_error=problem)
            thoughts, calls, problem = [], [], None
        if part.kind == "retry":
            problem = _RETRIED
        elif part.kind == "thought":
            thoughts.append(part.text)
        elif part.kind == "action":
            calls.append(ToolCall(action=_action(part, following)))
            turn, written = part.number, "" if following and following.kind == "input" else part.text
        elif part.kind in ("final", "answer"):
            text = part.text if part.kind == "final" else part.text.partition("\n")[0].strip()
            calls.append(ToolCall.of("Finish", ToolCall(action=text).answer or text))  # not translated
            written = ""
        elif part.kind == "observation":
            call = calls.pop() if calls else ToolCall(action="")
            if is_rejection(part.text):
                call = call.but(action=written if written and call.action else call.action, rejected=True)
            calls.append(call.but(observation=part.text))
    if thoughts or calls:
        yield Step(thought="\n".join(thoughts).strip(), tool_calls=tuple(calls), format_error=problem)


def _style(parts: Sequence[TranscriptPart], steps: Sequence[Step]) -> str:
    thinks = any(step.thought for step in steps)
    acts = len(steps) > 1 or any(part.number is not None or part.kind in ("action", "final") for part in parts)
    # Reflexion's CoT ends with an action too.
    if len(steps) == 1 and parts[0].number is None and steps[0].thought.startswith("Let's think step by step"):
        acts = acts and all(call.answer is None for call in steps[0].tool_calls)
    return ("react" if thinks else "act") if acts else ("cot" if thinks else "standard")


def read_transcript(lines: Sequence[str]) -> DraftRun:
    draft = DraftRun()
    opening, *parts = _parts(lines)
    if not parts:
        return draft
    result = _take_notes(parts[-1], draft)
    if parts[0].asks:
        asked = parts.pop(0)
        _take_notes(asked, draft)
        draft.question, draft.index, draft.is_claim = asked.text, asked.number, asked.kind == "claim"
    elif "\n" not in opening.text and not _RULE.match(opening.text):
        draft.question = opening.text
    draft.steps = list(_steps(parts))
    draft.style = _style(parts, draft.steps)
    return fill_in(draft, result) if result else draft
