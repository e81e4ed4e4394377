"""Reads a model's reply: tolerant of form, strict about meaning, and linear in time."""

# not translated: the whole file, whose words are a model's.

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_KINDS = {
    "thought": ("thought", "思考"),
    "input": ("action input", "action_input"),
    "action": ("action", "动作", "行动"),
    "observation": ("observation", "观察"),
    "answer": ("final answer", "answer", "最终结果", "最终答案", "答案"),
    "question": ("question", "claim", "问题"),
}
_KIND_OF = {word: kind for kind, words in _KINDS.items() for word in words}
_LABEL = re.compile(
    rf"^[ \t>#*_`-]{{0,12}}(?:\d{{1,2}}\. [*_]{{0,2}})?({'|'.join(_KIND_OF)})"
    r"[ \t\u3000]{0,3}#?\d{0,4}[ \t*_]{0,4}[:：](?:[*_]{1,2}(?=\s|$))?"
    # A chatty model may run the action on from its thought.
    r"|(?<=[ .!?])(action)[ ]?\d{0,4}:(?=[ ]?\w{1,40}\[)",
    re.IGNORECASE | re.MULTILINE,
)
_NOISE_LINE = re.compile(r"^[ \t]{0,8}(?:```\w{0,20}|<第.{1,6}轮>)[ \t]{0,8}$", re.MULTILINE)
_CALL = re.compile(r"[\s`*_\"'@]{0,200}(\w[\w.-]{0,63})[*`]{0,2}[ \t]{0,3}([\[(（【［])")
_TOOL_NAME = re.compile(r"[`*\"'\[]{0,3}(\w[\w .-]{0,63}?)[`*\"'\]]{0,3}")
_CLOSER = {"[": "]", "(": ")", "（": "）", "【": "】", "［": "］"}
_THINK_TAG = re.compile(r"^[ \t]{0,200}<think(?:ing)?>|(</think(?:ing)?>)", re.IGNORECASE | re.MULTILINE)
_STOP_FRAGMENT = re.compile(r"\nObs(?:e|er|erv|erva|ervat|ervati|ervatio|ervation ?\d{0,4})?\Z")
_RUN_ON_ANSWER = re.compile(r"(?<=[.!?]) (?=[*_]{0,2}(?:Final [Aa]|A)nswer[*_]{0,2}:)")


@dataclass(frozen=True)
class ParsedAction:
    """A call as it was found in a reply, in whatever spelling."""

    name: str
    argument: str

    def __str__(self) -> str:
        return f"{self.name}[{self.argument}]"


@dataclass(frozen=True)
class Reading:
    thought: str = ""
    action: str | None = None
    attempt: str = ""
    """What stood where the action should have been."""
    discarded: str = ""


@dataclass(frozen=True)
class ReplySection:
    kind: str
    label_start: int
    start: int
    text: str


def sections(text: str, opening: str) -> Iterator[ReplySection]:
    """Split at labels such as `Thought 2:`. The text before the first label is of the kind `opening`."""
    kind, label_start, start = opening, 0, 0
    for label in _LABEL.finditer(text):
        yield ReplySection(kind, label_start, start, text[start : label.start()])
        kind, label_start, start = _KIND_OF.get((label[1] or label[2]).lower(), "thought"), label.start(), label.end()
    yield ReplySection(kind, label_start, start, text[start:])


def _named(name: str, known: Sequence[str]) -> str:
    return next((each for each in (*known, "Finish") if each.lower() == name.lower()), name)


def _closing_bracket(text: str, start: int, opener: str) -> int | None:
    depth, last = 1, None
    # Chinese text mixes full-width and ASCII brackets freely.
    openers = next(kind for kind in ("(（", "[［", "【") if opener in kind)
    closers = "".join(_CLOSER[each] for each in openers)
    for bracket in re.compile(f"[{re.escape(openers + closers)}]").finditer(text, start):
        if bracket[0] in openers:
            depth += 1
            continue
        depth, last = depth - 1, bracket.start()
        if depth == 0:
            return last
    # A stray opening bracket is forgiven only where the call plainly ends with its line.
    return last if last == start + len(text[start:].partition("\n")[0].rstrip()) - 1 else None


def _unquoted(text: str) -> str:
    quoted = len(text) > 1 and text[0] == text[-1] in "\"'" and text[0] not in text[1:-1]
    return text[1:-1] if quoted else text


def _call_in(text: str, known: Sequence[str]) -> tuple[ParsedAction, int] | None:
    head = _CALL.match(text)
    if head is None or (end := _closing_bracket(text, head.end(), head[2])) is None:
        return None
    name, argument = _named(head[1], known), text[head.end() : end].strip()
    if head[2] == "(":
        if known and name not in (*known, "Finish") and text[head.end() - 2] == " ":
            return None  # "None (no tool needed)" is prose.
        argument = _unquoted(argument)
    return ParsedAction(name, argument), end + 1


def parse_action(text: str, known: Sequence[str] = ()) -> ParsedAction | None:
    found = _call_in(text, known)
    return found[0] if found else None


def visible(reply: str) -> str:
    text = reply.replace("\r\n", "\n")
    kept: list[str] = []
    start: int | None = 0
    for tag in _THINK_TAG.finditer(text):
        if start is not None:
            if tag[1]:
                kept.clear()  # Some chat templates open the block themselves.
            else:
                kept.append(text[start : tag.start()])
        start = tag.end() if tag[1] else None
    return _NOISE_LINE.sub("", "".join(kept) + ("" if start is None else text[start:]))


def _first_line(text: str) -> str:
    return text.strip().partition("\n")[0].strip()


def _finish_in(text: str) -> str | None:
    call = parse_action(text)
    return call.argument if call and call.name == "Finish" and any(each in text for each in "[［【") else None


def _plain_answer(text: str) -> str:
    return _finish_in(text) or text.removeprefix("**").removesuffix("**").strip()


def _unlabelled_call(text: str, known: Sequence[str]) -> tuple[int, ParsedAction, int] | None:
    """A call to a known action on a line of its own."""
    offset = 0
    for line in text.splitlines(keepends=True):
        found = _call_in(line, known)
        if found and found[0].name in (*known, "Finish") and not line[found[1] :].strip(" \n`*.。"):
            return offset, found[0], offset + found[1]
        offset += len(line)
    return None


def _labelled_call(
    part: ReplySection, following: ReplySection | None, known: Sequence[str]
) -> tuple[ParsedAction, int] | None:
    if part.kind == "answer":
        answer = _plain_answer(_STOP_FRAGMENT.sub("", part.text).strip())
        return (ParsedAction("Finish", answer), part.start + len(part.text)) if answer else None
    if found := _call_in(part.text, known):
        return found[0], part.start + found[1]
    name = _TOOL_NAME.fullmatch(part.text.strip())
    if name and following and following.kind == "input" and name[1].lower() != "none":
        argument = _unquoted(_STOP_FRAGMENT.sub("", following.text).strip())
        return ParsedAction(_named(name[1], known), argument), following.start + len(following.text)
    return None


def _leads_in(part: ReplySection, following: ReplySection | None) -> bool:
    """Whether a place for an action holds only a preface or a doubled label, so that the action may yet come."""
    text, opens_reply = part.text.strip(), part.start == 0
    if following is None:
        return opens_reply
    if following.kind == "action":
        return not text or (opens_reply and text.lower() != "none")
    return opens_reply and (not text or text.endswith(":"))


def read_turn(reply: str, known: Sequence[str], *, after_action_cue: bool = False) -> Reading:
    """The first thought and action of a reply. Whatever follows the action is discarded."""
    text = visible(reply)
    parts = list(sections(text, "action" if after_action_cue else "thought"))
    thoughts: list[str] = []
    attempt, end = "", len(text)
    for number, part in enumerate(parts):
        thought = "\n".join(thoughts) if part.kind in ("action", "answer") else ""
        if part.kind in ("observation", "question"):
            end = part.label_start
            break
        if part.kind == "thought":
            if part.text.strip():
                thoughts.append(part.text.strip())
        elif part.kind != "input":
            following = parts[number + 1] if number + 1 < len(parts) else None
            if found := _labelled_call(part, following, known):
                return Reading(thought, str(found[0]), discarded=text[found[1] :].strip(" \n`*"))
            attempt = _first_line(part.text)
            if not _leads_in(part, following):
                return Reading(thought, None, attempt, text[part.start + len(part.text) :].strip())
    if bare := _unlabelled_call(text[:end], known):
        before = (part.text.strip() for part in sections(text[: bare[0]], "thought"))
        return Reading("\n".join(filter(None, before)), str(bare[1]), discarded=text[bare[2] :].strip(" \n`*"))
    return Reading("\n".join(thoughts), None, attempt, text[end:].strip())


def read_answer(reply: str, *, after_answer_cue: bool) -> Reading:
    """A closed-book reply: perhaps a thought, then `Answer: …`. The answer comes back as a Finish action."""
    text = _RUN_ON_ANSWER.sub("\n", visible(reply))
    thoughts: list[str] = []
    end = len(text)
    parts = list(sections(text, "thought"))
    for part in parts:
        line = _first_line(part.text)
        if part.kind in ("question", "observation"):
            end = part.label_start
            break
        if line and (part.kind == "answer" or (part.kind == "action" and _finish_in(line))):
            rest = text[text.index(line, part.start) + len(line) :]
            return Reading("\n".join(thoughts), f"Finish[{_plain_answer(line)}]", discarded=rest.strip())
        if line and part.kind == "thought":
            thoughts.append(part.text.strip())
    if after_answer_cue and (line := _first_line(parts[0].text)):
        return Reading("", f"Finish[{_plain_answer(line)}]", discarded=text[text.index(line) + len(line) :].strip())
    return Reading("\n".join(thoughts), discarded=text[end:].strip())
