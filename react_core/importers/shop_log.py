"""WebShop episodes: as the authors' notebook prints them, or as JSON lists of actions and observations."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from react_core.common.errors import LabError
from react_core.common.language import N_, _
from react_core.files.json_records import JsonRecord
from react_core.importers.base import Found, ImportedRun, JsonReader, TextReader, attempt
from react_core.importers.draft import UNKNOWN_MODEL, as_score
from react_core.importers.langchain import without_colour
from react_core.importers.printed import LONGEST_RUN
from react_core.tasks.catalog import TASKS
from react_core.trace import ModelSpec, Question, Run, Setup, Status, Step, ToolCall, stable_id

TITLE = N_("WebShop logs")
_OPENS = re.compile(r"^\s{0,9}Action: reset\s+Observation:\s+WebShop\s", re.IGNORECASE | re.MULTILINE)
_INSTRUCTION = re.compile(r"\s*WebShop\s+Instruction:(.+)\[Search\]", re.IGNORECASE | re.DOTALL)
_SCORE = re.compile(r"Your score \(min 0\.0, max 1\.0\): (\S+)")
_RUNNING_TOTALS = re.compile(r"\d+( \d\.[\de-]+){3}")


def _plain(line: str) -> str:
    return " ".join(without_colour(line).replace("\0", "").split())


def _opens_shop_log(lines: Sequence[str]) -> bool:
    return _OPENS.search("\n".join(map(_plain, lines))) is not None


def _is_episode(value: Any) -> bool:
    steps = value.get("steps") if isinstance(value, dict) else None
    first = steps[0] if isinstance(steps, list) and steps and isinstance(steps[0], dict) else {}
    return first.get("action") == "reset" and _INSTRUCTION.match(str(first.get("observation"))) is not None


@dataclass
class Episode:
    line: int
    index: int | None
    style: str
    turns: list[tuple[str, list[str]]] = field(default_factory=list)
    """Each action, from `reset` on, with the lines of its observation."""
    closed: bool = False
    """The log shows that it ended, so no purchase means no reward."""

    def _step(self, action: str, observation: str) -> Step:
        if action.startswith("think"):
            return Step(phase=self.style, thought=action[5:].lstrip("[: ").removesuffix("]"))
        call = ToolCall(action=action, observation=observation)
        return Step(phase=self.style, tool_calls=(call.but(rejected=call.name not in ("search", "click")),))

    def _ending(self, last: str) -> tuple[Status, float | None]:
        if score := _SCORE.match(_plain(last)):
            return "finished", as_score(score[1])
        if len(self.turns) > TASKS["webshop"].max_steps:
            return "limit", 0.0
        return "no_answer", 0.0 if self.closed else None

    def read(self) -> ImportedRun:
        (_unused, opening), *turns = ((action, "\n".join(lines).strip()) for action, lines in self.turns)
        asked = _INSTRUCTION.match(opening)
        if not asked or not turns:
            raise LabError(_("This episode has no turns.") if asked else _("This episode has no instruction."))
        status, reward = self._ending(turns[-1][1])
        text = asked[1].strip()
        run = Run(
            id=stable_id("imported", text, self.index, *(part for turn in turns for part in turn)),
            question=Question(text=text, task="webshop", index=self.index),
            setup=Setup(model=ModelSpec(backend="imported", name=UNKNOWN_MODEL), style=self.style),
            steps=tuple(self._step(*turn) for turn in turns),
            status=status,
            reward=reward,
            purpose="batch",
            imported=True,
        )
        return ImportedRun(N_("WebShop log"), run)


def _style(actions: Iterable[str]) -> str:
    return "react" if any(action.startswith("think") for action in actions) else "act"


def _read_record(record: JsonRecord) -> ImportedRun:
    steps = record.value["steps"]
    turns = [(step["action"], [step.get("observation") or ""]) for step in steps if "action" in step]
    session = re.search(r"fixed_([0-9]{1,9})$", str(record.value.get("session")))
    style = _style(action for action, _unused in turns)
    return Episode(0, int(session[1]) if session else None, style, turns, steps[-1].get("done") is True).read()


def _episodes(lines: Iterable[str], opening: Sequence[str]) -> Iterator[Episode]:
    """The log's `opening` decides the style of all, since a ReAct episode need not hold a thought."""
    style = _style(_plain(line).removeprefix("Action: ") for line in opening)
    episode, index, size = None, None, 0
    for number, raw in enumerate(lines, 1):
        line, bare = without_colour(raw.rstrip("\r\n")), _plain(raw)
        ends = bare == "Action: reset" or bare.startswith("-" * 13) or _RUNNING_TOTALS.fullmatch(bare)
        if episode and ends:
            episode.closed = True
            yield episode
            episode, index = None, None
        if bare == "Action: reset":
            episode, size = Episode(number, index, style), 0
        if episode is None:
            index = int(bare) if re.fullmatch("[0-9]{1,9}", bare) else index
        elif (size := size + len(raw) + 1) > LONGEST_RUN:
            raise LabError(
                _(
                    "The run at line {line:,} is over {most:,} characters long. Take it out.",
                    line=episode.line,
                    most=LONGEST_RUN,
                )
            )
        elif bare.startswith("Action:"):
            episode.turns.append((bare.removeprefix("Action:").strip(), []))
        elif (seen := episode.turns[-1][1]) or bare:
            seen.append(line if seen else bare.removeprefix("Observation:"))
    yield from [episode] if episode else []


def _read_log(lines: Iterable[str], opening: Sequence[str]) -> Iterator[Found]:
    return (attempt(episode.line, episode.read) for episode in _episodes(lines, opening))


READERS = [JsonReader(_is_episode, _read_record), TextReader(_opens_shop_log, _read_log)]
