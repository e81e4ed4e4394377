"""Makes a question, and the articles that come with it, out of a row of someone's own file."""

import datetime
import json
import re
from collections.abc import Iterable
from typing import Any

from react_core.common.errors import LabError, one_line
from react_core.common.language import _
from react_core.common.storable import plain
from react_core.datasets.readers import numpy_columns, resolve_facts
from react_core.datasets.sentences import split_sentences
from react_core.files.columns import folded, names_of
from react_core.files.sheets import Columns, Row
from react_core.trace import Fact, Question

LONGEST_QUESTION = 20_000
COLUMNS = Columns(
    {name: names_of(name) for name in ("claim", "aliases", "kind", "context", "title", "facts")}
    | {"question": names_of("question", "prompt"), "gold": names_of("gold", "answer", "verdict")},
    needed=[("question", "claim")],
)
_LIST_OF_TEXTS = re.compile(r"""\[(["'].*["'])?]""")
# not translated
_VERDICTS = {
    **dict.fromkeys(("supports", "supported", "support", "true"), "SUPPORTS"),
    **dict.fromkeys(("refutes", "refuted", "refute", "false"), "REFUTES"),
    **dict.fromkeys(("notenoughinfo", "notenoughinformation", "nei"), "NOT ENOUGH INFO"),
}

Paragraphs = dict[str, tuple[str, ...]]
"""Sentences, by title."""


def _nested(value: Any) -> Any:
    """A sheet holds lists as JSON, or as pandas prints them."""
    if not isinstance(value, str) or not value.lstrip().startswith(("[[", "[{", "[(", '["', "['", "[]", "{'", '{"')):
        return value
    try:
        return json.loads(value)
    except ValueError:
        if value.lstrip().startswith("{"):
            return numpy_columns(value)
        return numpy_columns(f"'cell' {value}")["cell"]


def _sentences(body: Any) -> tuple[str, ...]:
    return tuple(plain(each).strip() for each in (split_sentences(body) if isinstance(body, str) else body))


def _pairs(value: Any, second: str) -> Iterable[Any]:
    """HotpotQA's own files hold pairs, and its copies on model hubs hold two columns."""
    return zip(value["title"], value[second], strict=True) if isinstance(value, dict) else value or ()


def _evidence(row: Row) -> tuple[Paragraphs, tuple[Fact, ...]]:
    context = _nested(row.values.get("context"))
    if isinstance(context, str):
        context = [(row.text("title"), context)] if row.text("title") and context.strip() else []
    paragraphs: Paragraphs = {}
    for each in _pairs(context, "sentences"):
        if isinstance(each, str):
            continue
        if isinstance(each, dict):
            each = each["title"], each.get("sentences") or each.get("text") or each["paragraph_text"]
        title, body = each
        paragraphs[plain(title)] = paragraphs.get(plain(title), ()) + _sentences(body)
    places = _pairs(_nested(row.values.get("facts")), "sent_id") if paragraphs else ()
    return paragraphs, resolve_facts(places, paragraphs)


def _answers(value: Any) -> list[str]:
    """One answer or a list of them, perhaps in the form of SQuAD or TriviaQA."""
    if isinstance(value, str) and _LIST_OF_TEXTS.fullmatch(value.strip()):
        value = _nested(value)
    if isinstance(value, dict):
        return _answers(value["text"] if "text" in value else value["value"]) + _answers(value.get("aliases"))
    if isinstance(value, list):
        if any(isinstance(each, list) for each in value):
            raise TypeError
        return [answer for each in value for answer in _answers(each)]
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        raise LabError(
            _(
                "The spreadsheet made a date or time of this answer, which each computer shows differently. "
                "Format the cell as text, and type it again."
            )
        )
    return [text] if (text := plain(Row(0, {"gold": value}).text("gold"))) else []


def _golds(row: Row, task: str) -> list[str]:
    """The gold answer, and then the others that are right too."""
    golds = list(dict.fromkeys(_answers(row.values.get("gold")) + _answers(row.values.get("aliases"))))
    if task == "claim" and golds:
        if folded(golds[0]) not in _VERDICTS:
            raise LabError(
                _(
                    "A claim's label is SUPPORTS, REFUTES or NOT ENOUGH INFO, not {label!r}.",
                    label=one_line(golds[0], 40),
                )
            )
        return [_VERDICTS[folded(golds[0])]]
    return golds


def question_in(row: Row) -> tuple[Question, Paragraphs]:
    """Raises LabError for a row that cannot be used."""
    task, field = ("qa", "question") if row.text("question") or "claim" not in row.values else ("claim", "claim")
    text = plain(row.text(field))
    if not text:
        raise LabError(_("The claim is empty.") if task == "claim" else _("The question is empty."))
    if len(text) > LONGEST_QUESTION:
        raise LabError(
            _("The claim is longer than {most:,} characters.", most=LONGEST_QUESTION)
            if task == "claim"
            else _("The question is longer than {most:,} characters.", most=LONGEST_QUESTION)
        )
    try:
        gold, *aliases = _golds(row, task) or [""]
    except (LookupError, TypeError, ValueError, SyntaxError, RecursionError) as error:
        raise LabError(_("The answer is neither a text nor a list of texts.")) from error
    try:
        paragraphs, facts = _evidence(row)
    except (LookupError, TypeError, ValueError, AttributeError, SyntaxError, RecursionError) as error:
        raise LabError(_("The context or the supporting facts are not in HotpotQA's form.")) from error
    kind = plain(row.text("kind"))[:80].lower()
    return Question(text=text, gold=gold or None, aliases=tuple(aliases), task=task, kind=kind, facts=facts), paragraphs
