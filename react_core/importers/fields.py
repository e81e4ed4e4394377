"""The usual names under which a record gives its question, gold answer, score and the like.

Gold answers may be a list, an object such as {"target": [...]}, or a part of the record's `task` or `example`.
"""

import ast
import json
import warnings
from collections.abc import Collection
from functools import lru_cache
from typing import Any

from react_core.common.errors import one_line
from react_core.common.language import english
from react_core.files.columns import folded, names_of, values_of
from react_core.importers.draft import SIMPLE_STYLES, DraftRun, as_score
from react_core.scoring.answer_match import same_answer
from react_core.styles.text_calls import literal
from react_core.trace import stable_id

TRACE = ("traj", "trajectory", "messages", "conversation", "conversations", "trace", "transcript", "history")
MAY_BE_TRACE = ("scratchpad", "log", "chat", "input", "output", "response", "completion", "text")
_REPEAT = ("trial", "epoch", "repeat")
_RUN_KEY = ("uuid", "trace_id", "run_id", "sample_id", "task_id", "question_id", "instance_id")
_INNER = ("metadata", "info", "extra_info", "session")
_OF_THE_TASK = ("task", "example", "item", "sample", "doc", "instance", "data", "problem", "other_data")
"""A record may keep the dataset's row, with its gold answer, under one of these."""
_SEVERAL = ("gold_answers", "golden_answers", "ground_truths", "answers")
_LONGEST_LITERAL = _LONGEST_FIELD = 100_000

Fields = dict[str, Any]


@lru_cache(maxsize=1024)
def _spelled(name: str) -> str:
    return name.strip().lower().replace(" ", "_").replace("-", "_")


def _flat(record: dict[Any, Any]) -> dict[Any, Any]:
    """With the fields in `metadata` or `info` brought to the top."""
    inner = {name: record[name] for name in _INNER if isinstance(record.get(name), dict)}
    if not inner:
        return record
    outer = {name: value for name, value in record.items() if name not in inner and value is not None}
    return {name: value for layer in inner.values() for name, value in layer.items()} | outer


def fields_of(record: dict[Any, Any]) -> Fields:
    """Under names in one spelling."""
    return {_spelled(str(name)): value for name, value in _flat(record).items() if value is not None}


def printed_dictionary(line: str) -> Fields | None:
    """A dictionary as Python prints it. It is parsed, never run."""
    line = line.strip()
    if not (line.startswith(("{'", '{"')) and line.endswith("}")) or len(line) > _LONGEST_LITERAL:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(line)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None
    return fields_of(value) if isinstance(value, dict) else None


def _text(value: object) -> str | None:
    if isinstance(value, bool):
        return "yes" if value else "no"
    # pandas writes a column of whole numbers as floats once it has a gap.
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip() if isinstance(value, str | int | float) else None


def _first_text(fields: Fields, *names: str) -> str | None:
    return next((text for text in map(_text, values_of(fields, *names)) if text is not None), None)


def question_in(fields: Fields) -> str:
    return (_first_text(fields, "question", "claim") or "").removeprefix("Question: ").removeprefix("Claim: ")


def as_index(value: object) -> int | None:
    text = _text(value) or ""
    return int(text) if text.isdecimal() and len(text) < 10 else None


def _answers(value: object) -> list[str]:
    """One, a list, or objects such as SQuAD's, TriviaQA's and verl's."""
    if isinstance(value, dict):
        return _answers(list(values_of(value, "text", "value", "gold", "answer", "aliases")))
    if isinstance(value, list):
        return [text for each in value for text in _answers(each)]
    return [text] if (text := _text(value)) else []


def _is_models_own(answer: str | None, finish: str | None, score: float | None) -> bool:
    """A bare `answer` is the gold one, unless a score stands beside it and the trace bears it out."""
    if answer is None or score is None:
        return False
    return not answer or (score >= 1 if finish is None else same_answer(answer, finish))


def _take_scores(draft: DraftRun, fields: Fields) -> float | None:
    scores = [score for score in map(as_score, values_of(fields, "score")) if score is not None]
    draft.score = scores[0] if scores else draft.score
    draft.verdict = next((score == 1 for score in scores if score in (0, 1)), None)
    rating = fields.get("score")
    if isinstance(rating, int | float) and len(scores) == (as_score(rating) is not None):
        draft.rating = rating
    return scores[0] if scores else None


def fill_in(draft: DraftRun, fields: Fields) -> DraftRun:
    """Adds what a record says beside its trace."""
    if isinstance(fields.get("target"), bool) and "instance_id" in fields:  # Whether a patch passed its tests.
        fields = fields | {"target": None, "resolved": fields["target"]}
    score, golds = _take_scores(draft, fields), list(values_of(fields, "gold"))
    gold = next((each for each in golds if _answers(each)), golds[0] if golds else None)
    answer, bare = _first_text(fields, "prediction"), _first_text(fields, "answer")
    is_claim = _first_text(fields, "claim") is not None
    if answer is None and (gold is not None or _is_models_own(bare, draft.final_answer, score)):
        answer = bare
    elif gold is None:
        gold = next(values_of(fields, "answer", *["verdict"] * is_claim), None)
    draft.answer = draft.answer if answer is None else answer
    for row in () if gold is not None else map(fields.get, _OF_THE_TASK):
        gold = gold or (next(values_of(row, "gold", "answer"), None) if isinstance(row, dict) else None)
    # pandas writes a list as Python prints it.
    if isinstance(gold, str) and gold.startswith("[") and gold in values_of(fields, *_SEVERAL):
        gold = literal(gold) or gold
    if golds := _answers(gold):
        draft.gold, *others = dict.fromkeys(golds + _answers(list(values_of(fields, "aliases"))))
        draft.aliases = tuple(others)
    draft.question = question_in(fields) or draft.question
    draft.is_claim |= is_claim
    index = as_index(_first_text(fields, "index"))
    draft.index = draft.index if index is None else index
    draft.repeat = as_index(_first_text(fields, *_REPEAT))
    draft.source_id = one_line(_first_text(fields, *_RUN_KEY) or "", 200)
    draft.model = one_line(_first_text(fields, "model") or "", 200) or draft.model
    draft.dataset = one_line(_first_text(fields, "dataset") or "", 60) or draft.dataset
    if (task := _text(fields.get("task_id"))) and draft.repeat is not None and not question_in(fields) and not golds:
        # A simulated user words the task anew in each trial. Its instruction keeps two domains' tasks apart.
        brief = fields["task"].get("instruction") if isinstance(fields.get("task"), dict) else None
        draft.identity = stable_id(task, brief or draft.dataset)
    if fields.get("style") in SIMPLE_STYLES:
        draft.style = fields["style"]
    return draft


def keep_metadata(draft: DraftRun, record: dict[Any, Any], read: Collection[str]) -> None:
    """Keeps every field of a record but those that were `read`, and those whose value the run holds already."""
    held = {draft.question, draft.gold, *draft.aliases, draft.answer, draft.model, draft.dataset, draft.style}
    # not translated
    held |= {draft.final_answer, str(draft.index), f"Question: {draft.question}", f"Claim: {draft.question}"}
    known = names_of(
        "question", "claim", "gold", "answer", "aliases", "prediction", "index", "model", "dataset", "style"
    )
    for name, value in _flat(record).items():
        if value in (None, "", [], {}) or _spelled(str(name)) in read:
            continue
        if folded(name) in known and (texts := _answers(value)) and held.issuperset(texts):
            continue
        if folded(name) in names_of("score") and name != "score" and as_score(value) is not None:
            continue
        if isinstance(value, str | list | dict) and len(json.dumps(value, ensure_ascii=False)) > _LONGEST_FIELD:
            draft.left_out[english("The field {name}, for its length", name=one_line(name, 40))] += 1
        else:
            draft.metadata[str(name)] = value
