"""Finds the decisive sign in a trace. Each rule speaks only when its sign is clear.

When several fire, a near miss wins, then a rejected action or a loop. A label set says which of its modes a sign
suggests, in their `signs`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from react_core.analysis import signs
from react_core.analysis.near_miss import near_miss
from react_core.analysis.signs import Move, holds, key_words, words
from react_core.common.errors import one_line
from react_core.common.language import english
from react_core.records.label_set import Mode, shipped_modes
from react_core.records.labels import Suggestion
from react_core.scoring.scorers import VERDICTS, normalise
from react_core.trace import Run

SOURCE = "rules"
Sign = Literal["grounded", "lucky_guess", "near_miss", "rejected_action", "loop", "failed_search", "unsupported_answer"]
_LOOP_REPEATS = 2
"""One repeat is a retry."""
_GIVING_UP = frozenset(
    ["unknown", "unable", "cannot", "not", "no", "none", "unclear", "unsure", "inconclusive", "n", "t", "neither"]
) | frozenset("不没未无")


@dataclass(frozen=True)
class Finding:
    sign: Sign
    turn: int
    evidence: str


def _brief(text: str) -> str:
    return one_line(text, 160)


def _shown(move: Move) -> dict[str, str]:
    return {"action": _brief(move.call.action), "observation": _brief(move.observation)}


def _near_miss(run: Run, moves: list[Move]) -> Finding | None:
    answer, gold = run.answer, run.question.gold
    if answer and gold and (reason := near_miss(answer, gold, run.question.text)):
        evidence = english(
            "“{answer}” for “{gold}”: {our_reason}.", answer=_brief(answer), gold=_brief(gold), our_reason=reason
        )
        return Finding("near_miss", run.last_turn, evidence)
    return None


def _rejected_action(run: Run, moves: list[Move]) -> Finding | None:
    """A rejection counts if no action was accepted after it, or if it threw the right answer away."""
    rejected = signs.rejected_turns(run)
    spoke = [turn for turn, step in enumerate(run.steps, 1) if step.role == "agent" and step.message]
    last_move = len(run.steps) if run.answer else max([0, *spoke, *(move.turn for move in moves)])
    for turn in rejected:
        call = next(call for call in run.steps[turn - 1].tool_calls if call.rejected)
        if run.question.accepts(call.answer):
            return Finding(
                "rejected_action",
                turn,
                english("“{action}” held the right answer, but was rejected.", action=_brief(call.action)),
            )
        if turn > last_move:
            evidence = (
                english("“{action}” was rejected, and no later action was accepted.", action=_brief(call.action))
                if call.action.strip()
                else english("No action could be read, and no later action was accepted.")
            )
            return Finding("rejected_action", turn, evidence)
    if run.answer is None and run.status == "no_answer" and (problem := run.steps[run.last_turn - 1].format_error):
        return Finding("rejected_action", run.last_turn, problem)
    return None


def _loop(run: Run, moves: list[Move]) -> Finding | None:
    last_progress = max((move.turn for move in moves if move.progress), default=0)
    stuck = [move for move in signs.repeats(run) if move.turn > last_progress]
    if len(stuck) < _LOOP_REPEATS:
        return None
    first = stuck[0]
    evidence = english(
        "“{action}” gave “{observation}”, repeating turn {turn}. It made {n} such repeats, and saw "
        "nothing new from here on.",
        **_shown(first),
        turn=first.repeats,
        n=len(stuck),
    )
    return Finding("loop", first.turn, evidence)


def _thought_loop(run: Run, moves: list[Move]) -> Finding | None:
    """Where a thought is a whole turn, a run can repeat one until the limit and never act again."""
    last_progress = max((move.turn for move in moves if move.progress), default=0)
    turns: dict[str, list[int]] = {}
    for turn, step in enumerate(run.steps[last_progress:], last_progress + 1):
        if step.thought and not step.tool_calls and not step.message:
            turns.setdefault(step.thought, []).append(turn)
    for thought, (first, *again) in turns.items():
        if len(again) >= _LOOP_REPEATS:
            evidence = english(
                "It thought “{thought}” in turn {first} and {count} more times, and saw nothing new.",
                thought=_brief(thought),
                first=first,
                count=len(again),
            )
            return Finding("loop", again[0], evidence)
    return None


def _similar_titles(failed: Move) -> str:
    return failed.observation.partition("Similar")[2] or failed.observation.partition("相近的条目")[2]


def _recovered_from(failed: Move, moves: list[Move]) -> bool:
    """Whether another action found what this one was after."""
    wanted = key_words(failed.argument)
    opened = (move for move in moves if move.progress and move.name == failed.name != "lookup")
    if wanted and any(wanted <= key_words(move.argument) for move in opened):
        return True
    return any(
        later.progress
        and (
            holds(later.observation, failed.argument)
            or (later.name != "lookup" and holds(_similar_titles(failed), later.argument))
            or 2 * len(wanted & key_words(later.argument)) >= len(wanted)
        )
        for later in moves
        if later.turn > failed.turn
    )


def _lasting_failures(moves: list[Move]) -> list[Move]:
    return [move for move in moves if move.fruitless and not _recovered_from(move, moves)]


def _source_of(text: str, moves: list[Move]) -> Move | None:
    return next((move for move in moves if move.progress and holds(move.observation, text)), None)


def _is_open_ended(run: Run, answer: str) -> bool:
    """Whether the answer has to be found: not just picked from those on offer, nor a conversation's last words."""
    if not run.question.golds and any(step.message for step in run.steps):
        return False
    return normalise(answer) not in VERDICTS and not key_words(answer) <= key_words(run.question.text)


def _saw_every_fact(run: Run) -> bool:
    return bool(run.question.facts) and set(signs.facts_seen(run)) == set(run.question.facts)


def _failed_search(run: Run, moves: list[Move]) -> Finding | None:
    gold, failures = run.question.gold, _lasting_failures(moves)
    if not gold or not failures or _saw_every_fact(run) or normalise(gold) == "not enough info":
        return None
    if _is_open_ended(run, gold):
        if any(holds(move.observation, gold) for move in moves):
            return None
        after = english("No later turn made up for it, and the gold answer never came up.")
    else:
        # A word that is missing from a page can be the very evidence for a verdict.
        failures, after = [move for move in failures if move.name != "lookup"], english("No later turn made up for it.")
    # Where most searches did open a page, the plan was as often at fault as the search.
    searches = [move for move in moves if move.name != "lookup"]
    failed = [move for move in searches if move.fruitless]
    if not any(move.name != "lookup" for move in failures) or 2 * len(failed) < len(searches):
        return None
    return Finding(
        "failed_search",
        failures[0].turn,
        english("“{action}” gave “{observation}”.", **_shown(failures[0])) + f" {after}",
    )


def _unsupported(run: Run, moves: list[Move]) -> str | None:
    """The evidence that the answer came from no observation."""
    answer = run.answer
    if not answer or not moves or not _is_open_ended(run, answer) or _GIVING_UP.intersection(words(answer)):
        return None
    own = key_words(answer) - key_words(run.question.text)
    if all(word.isdigit() and len(word) < 4 for word in own):
        return None  # It may have been counted or worked out.
    told = [run.system, *(step.message for step in run.steps if step.role != "agent")]
    seen = {word[:5] for text in (*told, *(move.observation for move in moves)) for word in words(text)}
    if any(word[:5] in seen for word in own):
        return None
    return english("No observation holds the answer “{answer}”.", answer=_brief(answer))


def _unsupported_answer(run: Run, moves: list[Move]) -> Finding | None:
    answer, gold = run.answer or "", run.question.gold or ""
    # Only a name or a number can be told from a paraphrase, and only when the gold answer is out of view.
    if answer.islower() or key_words(answer) & key_words(gold) or _source_of(gold, moves):
        return None
    evidence = _unsupported(run, moves)
    return Finding("unsupported_answer", run.last_turn, evidence) if evidence else None


def _lucky_guess(run: Run, moves: list[Move]) -> Finding | None:
    # A run that found something, and recalled the rest, has mostly recalled it correctly.
    evidence = None if any(move.progress for move in moves) else _unsupported(run, moves)
    return Finding("lucky_guess", run.last_turn, evidence) if evidence else None


def _grounded(run: Run, moves: list[Move]) -> Finding | None:
    if _saw_every_fact(run):
        fact, turn = max(signs.facts_seen(run).items(), key=lambda seen: seen[1])
        return Finding(
            "grounded",
            turn,
            english("It saw every supporting fact, the last being “{sentence}”", sentence=_brief(fact.sentence)),
        )
    answer = run.answer or ""
    if _is_open_ended(run, answer) and not _lasting_failures(moves) and (source := _source_of(answer, moves)):
        evidence = english(
            "The answer “{answer}” stands in the result of “{action}”.",
            answer=_brief(answer),
            action=_brief(source.call.action),
        )
        return Finding("grounded", source.turn, evidence)
    return None


_Rule = Callable[[Run, list[Move]], Finding | None]


def finding(run: Run) -> Finding | None:
    """The earliest decisive fault, or for a right run whether its answer was grounded."""
    if not (run.done and run.steps):
        return None
    moves = signs.moves(run)

    def earliest(*rules: _Rule) -> Finding | None:
        found = (each for rule in rules if (each := rule(run, moves)))
        return min(found, key=lambda each: each.turn, default=None)

    if run.outcome == "right":
        return earliest(_grounded) or earliest(_lucky_guess)
    if run.outcome == "unscored":
        return None if run.answer else earliest(_rejected_action, _loop)
    # A failed search leaves the model free to try another way. It is decisive only if the run did not then get stuck.
    return (
        earliest(_near_miss)
        or earliest(_rejected_action, _loop, _thought_loop)
        or earliest(_failed_search, _unsupported_answer)
    )


def label_for(sign: str, modes: Iterable[Mode]) -> str | None:
    """The first mode that the sign suggests."""
    return next((mode.id for mode in modes if sign in mode.signs), None)


def translated(label: str | None, modes: Iterable[Mode]) -> str | None:
    """The rules' suggestions are stored under the shipped label set. This gives one in the terms of another."""
    shipped = shipped_modes().get(label or "")
    return label_for(shipped.signs[0], modes) if shipped and shipped.signs else None


def suggest(run: Run, modes: Iterable[Mode] | None = None) -> Suggestion:
    """Under the shipped label set, unless another is given. A label of None abstains."""
    found = finding(run)
    label = found and label_for(found.sign, shipped_modes().values() if modes is None else modes)
    if not found or not label:
        return Suggestion(run_id=run.id, source=SOURCE, label=None)
    return Suggestion(run_id=run.id, source=SOURCE, label=label, step=found.turn, evidence=found.evidence)
