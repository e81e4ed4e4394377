"""The names that a field goes by, in files of questions, of labels and of traces alike."""

# not translated: the whole file. These are names in people's files.

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

_TABLE = {
    "question": "question question_text query input user_input problem questions 问题",
    "claim": "claim claims",
    # In a trace this is all that was sent, so only a file of questions takes it for the question.
    "prompt": "prompt",
    "gold": (
        "gt_answer gt gold gold_answer gold_answers golden_answer golden_answers ground_truth ground_truths "
        "ground_truth_answer correct_answer true_answer expected expected_answer expected_output reference "
        "reference_answer target ideal answers gts reward_model 标准答案"
    ),
    # Beside a column for the gold answer this is a model's answer. Alone it is usually the gold one.
    "answer": "answer 答案",
    "aliases": "aliases answer_aliases alternative_answers accepted_answers",
    "verdict": "label verdict",
    "prediction": "pred prediction predicted_answer pred_answer model_answer final_answer",
    "score": "em exact_match correct is_correct reward score success resolved utility",
    "index": "question_idx question_index idx index",
    "model": "model model_name",
    "kind": "type kind",
    "context": "context paragraphs paragraph passage",
    "facts": "supporting_facts",
    "run_id": "run_id run id",
    "annotator": "annotator annotator_name annotator_id coder coder_name coder_id labeller labeler rater reviewer",
    "label": "label failure_mode code",
    "step": "step turn",
    "note": "note notes comment comments",
}


@lru_cache(maxsize=1024, typed=True)
def folded(name: object) -> str:
    """Without letter case, spaces or punctuation: `Gold answer`, `gold_answer` and `goldAnswer` are one name."""
    return re.sub(r"[\W_]+", "", str(name).casefold())


@lru_cache
def names_of(*fields: str) -> tuple[str, ...]:
    """Folded, and best first. A field that the table does not list goes by its own name."""
    return tuple(folded(name) for field in fields for name in _TABLE.get(field, field).split())


def values_of(record: Mapping[str, Any], *fields: str) -> Iterator[Any]:
    """What a record holds under the names of these fields, best name first."""
    given = {folded(name): value for name, value in record.items()}
    return (given[name] for name in names_of(*fields) if name in given)
