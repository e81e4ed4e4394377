"""Splits a printed log into runs: the authors' output, Reflexion's logs, LangChain's, or a pasted trace."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from react_core.common.errors import LabError
from react_core.common.language import N_, _
from react_core.importers.base import ImportedRun, TextReader, attempt, drafted
from react_core.importers.draft import DraftRun
from react_core.importers.langchain import ENTERING, FINISHED, read_chain, starts_agent, without_colour
from react_core.importers.transcript import TranscriptPart, labelled, read_transcript

TITLE = N_("printed logs and notebooks, Reflexion logs, LangChain's verbose output")
LONGEST_RUN = 20_000_000
"""In characters."""
_TRIAL = re.compile(r"\s{0,12}BEGIN TRIAL ([0-9]{1,4})\s*")
_GROUP = re.compile(r"\s{0,12}-+ BEGIN (\w+) AGENTS")
_NOT_A_RUN = re.compile(r"the input question you must answer|should be one of \[|^\(END PREVIOUS TRIAL\)", re.MULTILINE)


@dataclass
class Block:
    """The lines of one run."""

    line: int
    trial: int | None = None
    halted: bool = False
    lines: list[str] = field(default_factory=list)
    size: int = 0
    asks: bool = False
    first: TranscriptPart | None = None
    """The first and last labels after the question."""
    last: TranscriptPart | None = None
    first_number: int | None = None
    acted: bool = False
    is_chain: bool = False
    open_chains: int = 0

    def add(self, line: str, part: TranscriptPart | None) -> None:
        self.size += len(line) + 1
        if self.size > LONGEST_RUN:
            raise LabError(
                _(
                    "The run at line {line:,} is over {most:,} characters long. Take it out.",
                    line=self.line,
                    most=LONGEST_RUN,
                )
            )
        self.lines.append(line)
        if part and not part.asks:
            self.first, self.last = self.first or part, part
            self.first_number = self.first_number or part.number
            self.acted |= part.kind in ("observation", "final") or (
                part.kind == "action" and self.first.kind != "retry"
            )

    def goes_on_in(self, other: "Block") -> bool:
        """Whether the question that opens `other` is only a line of an observation here."""
        seen = self.last is not None and self.last.kind == "observation" and self.last.number is not None
        return seen and other.asks and (other.first_number or 0) > 1

    def take(self, other: "Block") -> None:
        for line in other.lines:
            self.add(line, None)
        self.last = other.last or self.last

    def read(self) -> DraftRun:
        draft = read_chain(self.lines) if self.is_chain else read_transcript(self.lines)
        draft.trial, draft.halted = self.trial, draft.halted or self.halted
        if draft.steps and draft.steps[0].action == "reset":
            raise LabError(_("This is a log of a game that cannot be read. Import a log of questions or of WebShop."))
        if self.trial is not None and self.first_number is None and len(draft.steps) == 1:
            draft.style = "cot"
        return draft


def _split(lines: Iterable[str]) -> Iterator[Block]:
    block, trial, halted = Block(1), None, False
    for number, raw in enumerate(lines, 1):
        raw = raw.rstrip("\r\n")
        line = without_colour(raw)
        if starts_agent(line):
            if block.first or block.is_chain:
                yield block
                block = Block(number)
            block.is_chain = True
        if block.is_chain and (block.open_chains or starts_agent(line)):
            block.open_chains += line.lstrip().startswith(ENTERING) - line.lstrip().startswith(FINISHED)
            block.add(raw, None)
            continue
        if heading := _TRIAL.fullmatch(line):
            trial = int(heading[1])
        if group := _GROUP.match(line):
            halted = group[1] == "HALTED"
        part = labelled(line)
        begins_again = part and (part.kind, part.number) == ("thought", 1) and block.acted
        if heading or group or begins_again or (part and part.asks):
            yield block
            block = Block(number, trial, halted, asks=bool(part and part.asks))
        block.add(line, part)
    yield block


def blocks(lines: Iterable[str]) -> Iterator[Block]:
    held = None
    for block in _split(lines):
        if held and held.goes_on_in(block):
            held.take(block)
            continue
        if held and _holds_run(held):
            yield held
        held = block
    if held and _holds_run(held):
        yield held


def _holds_run(block: Block) -> bool:
    """Not a heading, a prompt's description of the format, or Reflexion's copy of an earlier attempt."""
    if block.is_chain:
        return True
    return (block.asks or block.acted) and not _NOT_A_RUN.search("\n".join(block.lines))


def read_last(text: str) -> DraftRun:
    """The run that ends a text. Whatever comes before it is the prompt and its examples."""
    held = None
    for block in blocks(text.replace("\r\n", "\n").split("\n")):
        # An example always reaches its answer, so a question after an open observation is part of that observation.
        if held and held.last and held.last.kind == "observation" and not _has_ended(held):
            held.take(block)
        else:
            held = block
    return held.read() if held else read_transcript(text.split("\n"))


def _has_ended(block: Block) -> bool:
    last_action = next((part for part in map(labelled, reversed(block.lines)) if part and part.kind == "action"), None)
    return last_action is None or last_action.text.lower().startswith("finish")


def _read_block(block: Block) -> ImportedRun:
    kind = (
        N_("LangChain output") if block.is_chain else N_("printed log") if block.trial is None else N_("Reflexion log")
    )
    return drafted(kind, block.read())


# It takes any text, since a log's first run may come after much else.
READERS = [
    TextReader(lambda _unused: True, lambda lines, _unused: (attempt(b.line, _read_block, b) for b in blocks(lines)))
]
