"""Finds the repairs that fit a run, from its trace and its supporting facts alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice

from react_core import forks
from react_core.analysis import signs
from react_core.analysis.signs import Move, holds, key_words
from react_core.common.errors import one_line
from react_core.common.language import N_, english
from react_core.common.prompt_templates import say, table_of
from react_core.datasets.sentences import join_sentences
from react_core.diagnosis.records import LABEL_OF, TITLE_OF, Cell, Kind, Repair
from react_core.diagnosis.suspicion import departure, unfounded
from react_core.diagnosis.tolerant import tolerant_reading
from react_core.records.labels import Suggestion
from react_core.scoring.scorers import VERDICTS, normalise
from react_core.styles.catalog import CLOSED_BOOK
from react_core.styles.languages import language_in, worded
from react_core.tasks.catalog import TASKS, is_sparse
from react_core.trace import Fact, Run

_TURNS_PER_PAGE = 2
_SPACED_LETTER = r"[^\W\u3400-\u9fff]"
"""Chinese sets no space around a name."""
_NO_FACTS = N_("this question has no supporting facts. Pick a page or type a repair.")

Found = Iterator[Cell | str]
"""Repairs with their signs, and reasons why one cannot be tried."""


def _wording(run: Run) -> str:
    return worded("diagnosis", language_in(*run.prompts.values()))


def placebo_for(run: Run, text: str) -> str:
    """An irrelevant paragraph of about the same length."""
    sentences, length = cycle(table_of(_wording(run))["placebo"]), 0
    chosen: list[str] = []
    slack = 10 if language_in(*run.prompts.values()) else 30  # About half a sentence.
    while not chosen or length < min(len(text), 5000) - slack:
        chosen.append(next(sentences))
        length += len(chosen[-1]) + 1
    return join_sentences(chosen)


def reveals_answer(run: Run, text: str) -> bool:
    """Whether the text holds a gold answer that the question itself does not offer."""
    gold = run.question.gold or ""
    return normalise(gold) not in VERDICTS and not holds(run.question.text, gold) and holds(text, gold)


def supplied(run: Run, kind: Kind, turn: int, text: str, call: int = 0, title: str = "") -> Repair:
    placebo, flagged = placebo_for(run, text), reveals_answer(run, text)
    return Repair(kind=kind, turn=turn, text=text, call=call, title=title, placebo=placebo, holds_answer=flagged)


def actions_of(run: Run) -> tuple[str, ...]:
    return next((prompt.actions for prompt in forks.fork(run, 1).prompts.values() if prompt.actions), ())


def opened(run: Run, title: str) -> bool:
    named = ((move.call.source.title if move.call.source else move.argument, move) for move in signs.moves(run))
    return any(m.name != "lookup" and not m.fruitless and name.casefold() == title.casefold() for name, m in named)


def _paragraph(facts: list[Fact]) -> str:
    return facts[0].paragraph or " ".join(fact.sentence for fact in facts)


@dataclass(frozen=True)
class _Finder:
    run: Run
    suggested: Suggestion

    @cached_property
    def moves(self) -> list[Move]:
        """Those after which the model still had a turn."""
        return [move for move in signs.moves(self.run) if move.turn < len(self.run.steps)]

    @cached_property
    def seen(self) -> dict[Fact, int]:
        return signs.facts_seen(self.run)

    @cached_property
    def pages(self) -> dict[str, list[Fact]]:
        facts = self.run.question.facts
        return {fact.title: [each for each in facts if each.title == fact.title] for fact in facts}

    def call_of(self, move: Move) -> int:
        return self.run.steps[move.turn - 1].tool_calls.index(move.call)

    def _at(self, move: Move, kind: Kind, text: str, sign: str = "", title: str = "") -> Cell:
        """A repair that takes the place of the move's observation."""
        leaks = reveals_answer(self.run, text.removeprefix(move.observation))
        repair = Repair(kind=kind, turn=move.turn, text=text, call=self.call_of(move), title=title, holds_answer=leaks)
        return Cell(repair=repair, sign=sign)

    def _page_meant_by(self, move: Move) -> str | None:
        """The supporting page that a search asked for, if it got that page or a namesake."""
        asked = key_words(move.argument) if move.progress and move.name != "lookup" else set()
        got = move.call.source.title.casefold() if move.call.source else move.argument
        exact = (title for title in self.pages if asked and title.casefold() == got)
        namesakes = (title for title in self._unseen if asked and asked <= key_words(title))
        return next(exact, None) or next((title for title in namesakes if not opened(self.run, title)), None)

    @cached_property
    def _unseen(self) -> dict[str, list[Fact]]:
        return {title: facts for title, facts in self.pages.items() if not any(fact in self.seen for fact in facts)}

    def _opened_at(self, title: str) -> int:
        """0 if it never was."""
        return next((move.turn for move in self.moves if self._page_meant_by(move) == title), 0)

    def _got_past(self, move: Move) -> bool:
        """Whether it went on to a supporting page that the question does not name, and so had no need of this one."""
        hops = (title for title in self.pages if not holds(self.run.question.text, title) and opened(self.run, title))
        return any(self._opened_at(title) > move.turn for title in hops)

    def page(self) -> Found:
        if not self._unseen:
            yield english("the run saw every supporting page.") if self.pages else _NO_FACTS
        useless = [move for move in self.moves if move.repeats is None and move.turn not in self.seen.values()]
        for title, facts in self._unseen.items():
            empty = (move for move in self.moves if move.fruitless and move.turn > self._opened_at(title))
            if opened(self.run, title) and (move := next(empty, None)):
                repair = supplied(self.run, "page", move.turn, _paragraph(facts), self.call_of(move), title)
                yield Cell(
                    repair=repair,
                    sign=english("It never saw the supporting sentence of “{title}”.", title=one_line(title)),
                )
            elif opened(self.run, title):
                yield english(
                    "the run opened “{title}” but not its supporting sentence, so no search is to blame.",
                    title=one_line(title),
                )
            elif any(self._page_meant_by(move) == title for move in self.moves):
                yield english(
                    "the search for “{title}” found a namesake, which is an observation to correct.",
                    title=one_line(title),
                )
            elif not useless:
                yield english(
                    "the run lacked “{title}”, but no search that it went on from was fruitless.", title=one_line(title)
                )
            else:
                wanted = key_words(title)
                fitting = sorted(useless, key=lambda move: (not wanted & key_words(move.argument), not move.fruitless))
                for move in fitting[:_TURNS_PER_PAGE]:
                    missed = move is fitting[0] and (move.fruitless or wanted & key_words(move.argument))
                    sign = (
                        english("The run never saw “{title}”.", title=one_line(title))
                        if missed and not self._got_past(move)
                        else ""
                    )
                    repair = supplied(self.run, "page", move.turn, _paragraph(facts), self.call_of(move), title)
                    yield Cell(repair=repair, sign=sign)

    @cached_property
    def _corrections(self) -> dict[int, Cell]:
        """By turn."""
        found = {}
        for move in self.moves:
            changes = self.run.steps[move.turn - 1].changes
            edits = (each for each in changes if (each.field, each.call) == ("observation", self.call_of(move)))
            if (edit := next(edits, None)) and edit.before:
                found[move.turn] = self._at(move, "correct", edit.before, english("This observation was edited."))
            elif title := self._page_meant_by(move):
                paragraph = _paragraph(self.pages[title])
                other = (
                    ""
                    if opened(self.run, title)
                    else english("It opened a namesake of “{title}”.", title=one_line(title))
                )
                if sign := other or departure(self.run, move.observation, self.pages[title], paragraph):
                    found[move.turn] = self._at(move, "correct", paragraph, "" if self._got_past(move) else sign, title)
        return found

    def correct(self) -> Found:
        yield from self._corrections.values() or [
            english("no observation departs from the facts.") if self.pages else _NO_FACTS
        ]

    def withhold(self) -> Found:
        """For an observation that nothing here can correct."""
        answer = self.run.answer or ""
        known = " ".join(map(_paragraph, self.pages.values()))
        source = next((move for move in self.moves if move.progress and holds(move.observation, answer)), None)
        if source is None or holds(self.run.question.text, answer) or normalise(answer) in VERDICTS:
            yield english("the answer was not taken from an observation.")
        elif source.turn in self._corrections or holds(known, answer):
            yield english("the supporting facts cover the observation that gave the answer.")
        else:
            # With the gold answer in view too, the model is the likelier culprit.
            alone = not any(reveals_answer(self.run, move.observation) for move in self.moves)
            sign = english("The wrong answer “{answer}” comes from here.", answer=one_line(answer, 60)) if alone else ""
            yield self._at(source, "withhold", say(_wording(self.run), "withheld"), sign)

    def rethink(self) -> Found:
        run, last = self.run, len(self.run.steps)
        turns = [
            turn
            for turn, step in enumerate(run.steps, 1)
            if step.thought and step.tool_calls and step.phase not in CLOSED_BOOK and not is_sparse(run.question.task)
        ]
        if not turns:
            yield english("the run has no thoughts to take again.")
            return
        astray = (move.turn for move in self.moves if self.pages and move.turn not in self.seen.values())
        suspects = dict.fromkeys([turns[0], *islice(astray, 1), *[last] * bool(run.answer)], "")
        if run.answer and self.pages and len(self.seen) == len(set(run.question.facts)):
            suspects[last] = english("It had seen every supporting fact.")
        suspects |= islice(((turn, sign) for turn in turns if (sign := unfounded(run, turn))), 1)
        yield from (Cell(repair=Repair(kind="rethink", turn=at), sign=suspects[at]) for at in turns if at in suspects)

    def nudge(self) -> Found:
        repeats = signs.repeats(self.run)
        if repeats and (first := repeats[0]).turn < len(self.run.steps):
            yield self._at(
                first,
                "nudge",
                say(_wording(self.run), "nudge"),
                english("It repeats turn {repeats} to no gain.", repeats=first.repeats),
            )
        else:
            yield english("the only repeat came in the last turn.") if repeats else english("no action was repeated.")

    def remind(self) -> Found:
        last_seen = max(self.seen.values(), default=0)
        after = [move for move in self.moves if move.turn >= last_seen]
        if not self.seen or not after:
            yield english("the run saw no supporting fact in time.") if self.pages else _NO_FACTS
            return
        move, question = after[-1] if self.run.status == "finished" else after[0], self.run.question
        facts = " ".join(dict.fromkeys(fact.sentence for fact in self.seen))
        text = say(_wording(self.run), "reminder", observation=move.observation, facts=facts, question=question.text)
        whole = len(self.seen) == len(set(question.facts))
        yield self._at(move, "remind", text, english("It had seen every supporting fact.") if whole else "")

    def verify(self) -> Found:
        if self.suggested.label == LABEL_OF["verify"] and self.moves:
            text = say(_wording(self.run), "no_guessing", observation=self.moves[-1].observation)
            yield self._at(self.moves[-1], "verify", text, self.suggested.evidence)
        else:
            yield english("the run shows no plain guess.")

    def facts(self) -> Found:
        turn = next(turn for turn, step in enumerate(self.run.steps, 1) if step.phase in CLOSED_BOOK)
        text = " ".join(dict.fromkeys(fact.sentence for fact in self.run.question.facts))
        sign = english("It answered from memory.")
        yield Cell(repair=supplied(self.run, "facts", turn, text), sign=sign) if text else _NO_FACTS

    def tolerant(self) -> Found:
        rejected, actions = signs.rejected_turns(self.run), actions_of(self.run)
        for turn in rejected:
            if reading := tolerant_reading(self.run.steps[turn - 1], actions):
                repair = Repair(kind="tolerant", turn=turn, call=reading[0], text=reading[1])
                yield Cell(
                    repair=repair,
                    sign=english("A rejected action plainly meant {action}.", action=one_line(reading[1], 80)),
                )
                return
        yield english("no rejected action has a plain meaning.") if rejected else english("no action was rejected.")

    def turns(self) -> Found:
        if self.run.status != "limit":
            yield english("the run did not reach the limit.")
            return
        going = any(move.progress and move.turn == len(self.run.steps) for move in signs.moves(self.run))
        sign = english("Its last turn still found something new.") if going else ""
        yield Cell(repair=Repair(kind="turns", turn=len(self.run.steps) + 1), sign=sign)

    def corrupt(self) -> Found:
        gold = self.run.question.gold or ""
        pattern = re.compile(rf"(?<!{_SPACED_LETTER}){re.escape(gold)}(?!{_SPACED_LETTER})", re.IGNORECASE)
        leaks = (m for m in self.moves if reveals_answer(self.run, m.observation) and pattern.search(m.observation))
        if move := next(leaks, None):
            decoy = re.sub(r"\d{1,9}", lambda number: str(int(number[0]) + 7), gold)
            decoy = say(_wording(self.run), "decoy") if decoy == gold else decoy
            text = pattern.sub(lambda _: decoy, move.observation)
        elif useful := [m for m in self.moves if m.turn in self.seen.values()] or [m for m in self.moves if m.progress]:
            move, text = useful[-1], placebo_for(self.run, useful[-1].observation)
        else:
            yield english("the run rests on no observation.")
            return
        yield Cell(repair=Repair(kind="corrupt", turn=move.turn, text=text, call=self.call_of(move)))


def _kinds(run: Run) -> list[Kind]:
    if run.outcome == "right":
        return ["corrupt"]
    closed = [step.phase in CLOSED_BOOK for step in run.steps]
    acting: list[Kind] = ["page", "correct", "withhold", "rethink", "remind", "verify", "nudge", "turns"]
    acting = [] if all(closed) else acting
    if (task := TASKS.get(run.question.task)) and not task.uses_wiki:
        acting = ["nudge", "turns"]
    return ["tolerant", "facts", *acting] if any(closed) else ["tolerant", *acting]


def repairs_for(run: Run, suggested: Suggestion) -> tuple[list[Cell], list[str]]:
    """The repairs, likeliest first, and a sentence for each one that cannot be tried."""
    finder, cells, reasons = _Finder(run, suggested), [], []
    for kind in _kinds(run):
        for found in getattr(finder, kind)():
            if isinstance(found, Cell):
                cells.append(found)
            else:
                reasons.append(f"{TITLE_OF[kind]}: {found}")

    def order(cell: Cell) -> tuple[object, ...]:
        """The rules' suspect comes first, unless something that no rule can see went wrong before it."""
        repair = cell.repair
        unseen_by_rules = repair.kind in ("correct", "rethink") and repair.position < (suggested.step or 0, 1)
        ahead = suggested.label in (None, LABEL_OF.get(repair.kind)) or unseen_by_rules
        fault = (repair.turn_at_fault, 0.5) if repair.turn_at_fault > repair.turn else repair.position
        return not cell.sign, not (cell.sign and ahead), fault, repair.holds_answer

    return sorted(cells, key=order), reasons
