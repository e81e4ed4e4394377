"""LangChain's verbose output. Its newer agents print no labels, and tell model from tool by colour alone."""

import re
from collections.abc import Iterator, Sequence

from react_core.common.errors import LabError
from react_core.common.language import _
from react_core.importers.draft import DraftRun, named_action
from react_core.importers.fields import printed_dictionary
from react_core.importers.transcript import labelled, read_transcript

# Copying from a terminal often loses the escape character and keeps the rest.
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}[mK]|\[(?:0|1|1;3|3[0-9];1|38;5;200)m")
_GREEN = re.compile(r"\x1b?\[32;1m\x1b?\[1;3m(.*?)(?:\x1b?\[0m|\Z)", re.DOTALL)
_INVOKING = re.compile(r"\s{0,9}Invoking: `([^`\n]{1,200})` with `(.*?)`(?:\s*\nresponded:(.*)|\s*)\Z", re.DOTALL)
_STOPPED = "Agent stopped due to"  # not translated
ENTERING, FINISHED = "> Entering new", "> Finished"  # not translated


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text) if "[" in text else text


def starts_agent(line: str) -> bool:
    """Some releases leave the chain's name out."""
    return re.match(rf"\s*{ENTERING} (\w{{0,40}}Agent\w{{0,40}})? chain", line) is not None


def _split(lines: Sequence[str]) -> tuple[list[str], list[str], list[str]]:
    """The lines that may hold the question, the agent's own, and those after it. Inner chains are left out."""
    asking: list[str] = []
    own: list[str] = []
    after: list[str] = []
    depth, ended = 0, False
    for line in lines:
        plain = without_colour(line).strip()
        if ended:
            after.append(plain)
        elif plain.startswith((ENTERING, FINISHED)):
            depth += 1 if plain.startswith(ENTERING) else -1
            ended = depth == 0
        elif depth == 1:
            own += [line] if own or line.strip() else []
        elif not own:
            asking.append(plain)
    return asking, own, after


def _model_text(text: str) -> str:
    if call := _INVOKING.match(text):
        arguments = printed_dictionary(call[2])
        action = named_action(call[1], call[2] if arguments is None else arguments)
        return f"Thought: {(call[3] or '').strip()}\nAction: {action}"  # not translated
    lines = text.strip().split("\n")
    return text.strip() if labelled(lines[0]) else f"Thought: {text.strip()}"  # not translated


def _with_labels(text: str) -> Iterator[str]:
    pieces = [without_colour(piece) for piece in _GREEN.split(text)]
    if len(pieces) == 1 or any(piece.lstrip().startswith("Observation:") for piece in pieces[::2]):
        yield _model_text("".join(pieces))
        return
    calls_tools = any(_INVOKING.match(piece) for piece in pieces[1::2])
    for said, seen in zip(pieces[1::2], pieces[2::2], strict=True):
        answers = not _INVOKING.match(said) and (calls_tools or (len(pieces) == 3 and ":" not in said))
        yield f"Final Answer: {said}" if answers else _model_text(said)  # not translated
        if seen.strip():
            yield f"Observation: {seen}"  # not translated


def read_chain(lines: Sequence[str]) -> DraftRun:
    asking, own, after = _split(lines)
    text = "\n".join(_with_labels("\n".join(own))) if own else ""
    draft = read_transcript([*text.split("\n"), f"{FINISHED} chain.", *after])  # not translated
    if not draft.question:
        asked = [part.text for line in asking if (part := labelled(line)) and part.asks]
        draft.question = asked[-1] if asked else ""
    if "Invoking: `" in text or any(step.observation is None for step in draft.steps[:-1]):
        raise LabError(_("This chain has neither colours nor Observation labels. Save the output with its colours."))
    draft.halted = any(_STOPPED in line for line in [*own[-3:], *after]) or (bool(after) and not draft.last_finish)
    if draft.steps and draft.steps[-1].tool_calls == () and draft.steps[-1].thought in ("", _STOPPED):
        draft.steps.pop()
    draft.style = "react-tools" if any("Invoking: `" in line for line in own) else "react"
    return draft
