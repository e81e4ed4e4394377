"""What can be seen in a trace without judging it: repeats, empty results, rejections and the facts that came up."""

import re
import unicodedata
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz

from react_core.trace import Caller, Fact, Run, ToolCall

# How the paper's code, its descendants and common search tools say that they have nothing.
_NOTHING = re.compile(
    r"\s*(could not find|no more results|no page is open|the last page searched was not found"
    r"|没有找到|没有更多结果|还没有打开条目"
    r"|there were no results matching|nothing happens\."
    r"|invalid action!|\[back to search\]\s+page 1 \(total results: 0\)"
    r"|no (good |relevant |matching )?(\w+ )?(search )?results?\b( was| were)?( found|\.|\s*$| for)|\[\]\s*$)",
    re.IGNORECASE,
)
# The toolbox's clock. Asked again, it tells nothing new, though the seconds have moved on.
_CLOCK = re.compile(r"(\d{4}-\d\d-\d\d) \d\d:\d\d:\d\d \w+ (UTC[+-]\d\d:\d\d)")
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
SMALL_WORDS = frozenset(["a", "an", "the", "of", "in", "on", "at", "and", "for", "to", "by", "s"])
_NEAR_WINDOW = 6
"""Near repeats are sought among this many earlier actions, which keeps a long run linear."""


def words(text: str) -> list[str]:
    """Without case, accents or punctuation. A Chinese or Japanese character counts as a word."""
    return _WORD.findall(_ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold())


def key_words(text: str) -> set[str]:
    return set(words(text)) - SMALL_WORDS


def holds(text: str, phrase: str) -> bool:
    """Whether the phrase stands in the text, in whole words."""
    wanted = " ".join(words(phrase))
    return bool(wanted) and f" {wanted} " in f" {' '.join(words(text))} "


@dataclass(frozen=True)
class Move:
    """An action that was carried out and answered."""

    turn: int
    call: ToolCall
    name: str
    """In lower case."""
    argument: str
    fruitless: bool
    """It found nothing. Reaching the end of a Lookup's results does not count."""
    progress: bool
    """It showed something that the run had not seen."""
    repeats: int | None
    """The turn that it repeats, exactly or nearly, to no gain."""

    @property
    def observation(self) -> str:
        return (self.call.observation or "").strip()

    @property
    def impossible(self) -> bool:
        """A game or a shop could not do it just then."""
        return self.fruitless and (not self.name or self.observation == "Invalid action!")


def _alike(one: str, other: str) -> bool:
    """The same request, but for word order, small words or a letter or two."""
    first, second = (" ".join(sorted(key_words(each[:300]))) for each in (one, other))
    same_numbers = re.findall(r"\d+", first) == re.findall(r"\d+", second)
    # In a long request a whole new word barely moves the ratio, but it is a new try.
    return same_numbers and abs(len(first) - len(second)) <= 2 and fuzz.ratio(first, second) >= 90


def _exchanges(run: Run) -> list[list[tuple[int, ToolCall]]]:
    """The answered calls that one agent made between two messages to it. A new request may need the same call."""
    found: dict[object, list[tuple[int, ToolCall]]] = {}
    asked = Counter[Caller | None]()
    for turn, step in enumerate(run.steps, 1):
        asked[step.caller] += step.role == "user"
        for call in step.tool_calls:
            if call.observation is not None and not call.rejected and call.name.strip().lower() != "finish":
                found.setdefault((step.caller, step.speaker, asked[step.caller]), []).append((turn, call))
    return list(found.values())


def moves(run: Run) -> list[Move]:
    return sorted((move for calls in _exchanges(run) for move in _moves(calls)), key=lambda move: move.turn)


def _moves(calls: Sequence[tuple[int, ToolCall]]) -> list[Move]:
    found: list[Move] = []
    seen: set[int] = set()
    first_at: dict[tuple[str, int, str, int], int] = {}
    paged: set[tuple[int, str]] = set()
    recent: deque[tuple[int, Move]] = deque(maxlen=_NEAR_WINDOW)
    page = 0
    for turn, call in calls:
        name, observation = call.name.strip().lower(), (call.observation or "").strip()
        argument = " ".join(call.argument.casefold().split())
        # Many an agent's tools say nothing when all is well.
        empty = bool(_NOTHING.match(observation)) or not (observation or (call.tool and "search" not in name))
        # Observations go by their hashes, so that a long run's are not all held twice.
        clock = _CLOCK.fullmatch(observation)
        shown = 0 if empty else hash(clock.groups() if clock else observation or call.action)
        # The same Lookup is a new request on another page.
        scope = page if name == "lookup" else 0
        ran_out = empty and name == "lookup" and (scope, argument) in paged
        progress = not empty and shown not in seen
        repeats = first_at.get((name, scope, argument, shown))
        first_at.setdefault((name, scope, argument, shown), turn)
        if repeats is None and not progress and not ran_out and name:
            alike = (
                earlier.turn
                for where, earlier in recent
                if (earlier.name, where) == (name, scope)
                and (earlier.fruitless if empty else earlier.observation == observation)
                and _alike(earlier.argument, argument)
            )
            repeats = next(alike, None)
        move = Move(turn, call, name, call.argument.strip(), empty and not ran_out, progress, repeats)
        found.append(move)
        recent.append((scope, move))
        seen.add(shown)
        if not empty and name == "lookup":
            paged.add((scope, argument))
        elif not empty:
            page = shown
    return found


def _idle_repeats(made: Sequence[Move]) -> Iterator[Move]:
    for move, following in zip(made, [*made[1:], None], strict=False):
        # In a game, whose commands have no name, going back to a place is the same, and so is a shop's way back.
        leads_on = (
            following is not None and following.progress and (following.name in ("lookup", "") or move.name == "click")
        )
        reopens = move.name != "lookup" and leads_on
        if move.repeats is not None and (move.fruitless or not reopens):
            yield move


def repeats(run: Run) -> list[Move]:
    """Repeats that made no progress. Going back to a page, to find something new on it, is not one."""
    return list(_idle_repeats(moves(run)))


def rejected_turns(run: Run) -> list[int]:
    return [turn for turn, step in enumerate(run.steps, 1) if any(call.rejected for call in step.tool_calls)]


def facts_seen(run: Run) -> dict[Fact, int]:
    """The first turn that showed each supporting fact. Articles change, so four in five of its words are enough."""
    shown = [(move.turn, key_words(move.observation)) for move in moves(run) if move.progress]
    found = {}
    for fact in run.question.facts:
        wanted = key_words(fact.sentence)
        if turn := next((turn for turn, there in shown if len(wanted & there) >= 0.8 * len(wanted)), None):
            found[fact] = turn
    return found


# not translated: these are ids, which the trace has words for.
def turn_signs(run: Run) -> dict[int, list[str]]:
    """By turn, from 1. Turns with no sign are left out."""
    made = moves(run)
    turns = {
        "repeat": {move.turn for move in _idle_repeats(made)},
        "failed search": {move.turn for move in made if move.fruitless and not move.impossible},
        "no effect": {move.turn for move in made if move.impossible},
        "rejected": set(rejected_turns(run)),
    }
    marked = sorted(set().union(*turns.values()))
    return {turn: [sign for sign, where in turns.items() if turn in where] for turn in marked}
