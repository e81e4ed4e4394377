"""Asks a model for a label, and keeps it only if the evidence that it quotes stands in the trace."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from react_core.analysis.signs import holds, words
from react_core.common.errors import one_line
from react_core.common.json_text import unescaped
from react_core.common.language import english
from react_core.common.progress import SILENT, Watcher
from react_core.common.prompt_templates import say
from react_core.models.base import Model, Request
from react_core.records.label_set import Mode
from react_core.records.labels import Suggestion
from react_core.trace import ModelSpec, Run, Step, stable_id

_FIELD = re.compile(r"^[ \t>*_#`-]{0,8}(why|label|turn|quote)[*_` ]{0,4}:(.*)", re.IGNORECASE | re.MULTILINE)
_PART = re.compile(r"^(thought|action|observation|reply|user|system) \d+( \(.*?\))?: ", re.IGNORECASE)
_THINKING = re.compile(r"\A.*</think(?:ing)?>", re.DOTALL)
_TRACE_LETTERS, _LOCAL_LETTERS, _EXAMPLE_LETTERS = 16_000, 3000, 1200
"""A system prompt has half as many again, since a broken policy can only be seen beside the policy."""
_SHORTEST_FIELD = 160
_SHORTEST_QUOTE = 8
"""Letters. Anything shorter stands in most traces by chance."""
_SURE_WORDS = 6
"""So many in a row make a quotation, even if the judge went on in words of its own."""


@dataclass(frozen=True)
class JudgeExample:
    """A person's label, shown to the judge."""

    run: Run
    label: str
    step: int | None = None
    note: str = ""


def set_mark(modes: Iterable[Mode]) -> str:
    """Changes with whatever a judge is told of a label set."""
    return stable_id(*sorted((mode.id, mode.definition or mode.title, mode.fits) for mode in modes))[:8]


def source_of(spec: ModelSpec, modes: Iterable[Mode], examples: Sequence[JudgeExample] = ()) -> str:
    """Another label set, or other examples, make another judge."""
    shown = sorted((each.run.id, each.label) for each in examples)
    return f"judge:{spec.name}#{set_mark(modes)}{stable_id(*shown)[:4] if shown else ''}"


def _fields(step: Step) -> list[tuple[str, str]]:
    fields = [("thought", step.thought), *(("thought", sample.thought) for sample in step.samples)]
    fields.append(("reply" if step.role == "agent" else step.role, step.message))
    for call in step.tool_calls:
        fields += [("action", call.action), ("observation", unescaped(call.observation or ""))]
    return [(part, text) for part, text in fields if text.strip()]


def _shortened(text: str, limit: int) -> str:
    """On one line, so that no text can pose as another turn."""
    line = " ".join(text.split())
    return line if len(line) <= limit else f"{line[:limit]} {say('judge', 'cut')}"


def _who(step: Step) -> str:
    parts = [_shortened(step.speaker, 60), say("judge", "within", turn=step.caller.turn) if step.caller else ""]
    return ", ".join(filter(None, parts))


def _turns(run: Run) -> list[list[tuple[str, str]]]:
    """A long text is given once. That is shorter, and shows a loop for what it is."""
    first: dict[tuple[str, str], int] = {}

    def once(turn: int, part: str, text: str) -> str:
        earlier = first.setdefault((part, text), turn)
        return say("judge", "repeated", turn=earlier) if earlier < turn and len(text) > _SHORTEST_FIELD else text

    return [[(part, once(turn, part, text)) for part, text in _fields(step)] for turn, step in enumerate(run.steps, 1)]


def _shown(run: Run, offered: Sequence[Mode], letters: int) -> str:
    turns = _turns(run)
    lengths = [len(text) for turn in turns for _, text in turn]
    limit = letters
    while limit > _SHORTEST_FIELD and sum(min(length, limit) for length in lengths) > letters:
        limit = limit * 3 // 4
    return say(
        "judge",
        "run",
        # A digest of the text, so that the text cannot hold the line that closes it.
        mark=stable_id(run.system + run.question.text + "".join(step.speaker for step in run.steps), turns)[:8],
        system=_shortened(run.system, letters // 2),
        tools=_shortened(", ".join(tool.name for tool in run.tools), 1000),
        who=[_who(step) for step in run.steps],
        question=_shortened(run.question.text, 2000),
        turns=[[(part, _shortened(text, limit)) for part, text in turn] for turn in turns],
        answer=_shortened(run.answer or "", 500),
        gold=_shortened(run.question.gold or "", 500),
        outcome=run.outcome,
        names=[mode.id for mode in offered],
    )


def _worked(example: JudgeExample, mode: Mode, offered: Sequence[Mode]) -> str:
    """People quote nothing, so the start of the turn that they marked stands in."""
    turn = min(example.step or len(example.run.steps), len(example.run.steps))
    text = next((text for _, text in _fields(example.run.steps[turn - 1])), "")
    why = _shortened(example.note or mode.definition or mode.title, 200)
    shown = _shown(example.run, offered, _EXAMPLE_LETTERS)
    return say(
        "judge", "example", run=shown, why=why, label=mode.id, turn=turn, quote=" ".join(text[:100].split()[:10])
    )


def _offered(run: Run, modes: Iterable[Mode]) -> list[Mode]:
    fitting = (mode for mode in modes if run.outcome == "unscored" or mode.fits in (run.outcome, "any"))
    return [mode for mode in fitting if mode.id != "unsure"]


def request_for(run: Run, spec: ModelSpec, modes: Iterable[Mode], examples: Sequence[JudgeExample] = ()) -> Request:
    """It holds only the labels and the examples that fit the run's outcome."""
    offered = _offered(run, modes)
    named = {mode.id: mode for mode in offered}
    fitting = [each for each in examples if each.label in named and run.outcome in (each.run.outcome, "unscored")]
    worked = [_worked(each, named[each.label], offered) for each in fitting if each.run.steps]
    return Request(
        instruction=say("judge", "instruction", talks=any(step.message for step in run.steps)),
        examples="\n\n".join([say("judge", "labels", modes=offered).strip(), *worked]) + "\n",
        question=_shown(run, offered, _LOCAL_LETTERS if spec.backend == "local" else _TRACE_LETTERS) + "\n",
        cue=say("judge", "cue"),
        stop=("\nDONE", "\nBEGIN"),
        max_tokens=120 if spec.backend == "local" else 300,
    )


def _read(reply: str) -> dict[str, str]:
    """The first value of each field. A model that goes on from the cue leaves `Why:` out."""
    reply = _THINKING.sub("", reply).strip()
    first = reply.partition("\n")[0]
    found = {name.lower(): value for name, value in reversed(_FIELD.findall(reply))}
    why = first if "label" in found and not _FIELD.match(first) else ""
    said = {"why": why, "label": first, "turn": "", "quote": ""} | found
    return {name: value.strip(" \t\r*`") for name, value in said.items()}


def label_in(reply: str, run: Run, modes: Iterable[Mode]) -> str | None:
    """Before its quotation is checked."""
    named = words(re.split(r"[:(,]| - ", _read(reply)["label"])[0])
    return next(
        (mode.id for mode in _offered(run, modes) if named and named in (words(mode.id), words(mode.title))), None
    )


def _found(run: Run, quote: str) -> tuple[str, list[int]]:
    """The quotation, or its longest start that is sure, and the turns that hold it. Case and punctuation may differ."""
    parts = quote.split()[:60]
    texts = [[text for _, text in _fields(step)] for step in run.steps]
    found: tuple[str, list[int]] = ("", [])
    for size in range(min(_SURE_WORDS, len(parts)), len(parts) + 1):
        start = " ".join(parts[:size])
        among = found[1] or range(1, len(texts) + 1)
        if not (turns := [turn for turn in among if any(holds(text, start) for text in texts[turn - 1])]):
            break
        found = start, turns
    return found if len("".join(words(found[0]))) >= _SHORTEST_QUOTE else ("", [])


def judge(
    run: Run, model: Model, modes: Sequence[Mode], examples: Sequence[JudgeExample] = (), watcher: Watcher = SILENT
) -> Suggestion:
    """An answer that fails a check becomes an abstention, with the reason as its evidence. Raises Outage."""
    abstention = Suggestion(run_id=run.id, source=source_of(model.spec, modes, examples), label=None)
    if not run.done or not run.steps or not _offered(run, modes):
        return abstention
    reply = model.complete(request_for(run, model.spec, modes, examples), watcher).text
    said = _read(reply)
    if (label := label_in(reply, run, modes)) is None:
        declined = words(said["label"])[:1] in (["none"], ["unsure"])
        return abstention.but(
            evidence="" if declined else english("Dropped: the judge named no label that fits this run.")
        )
    quote, turns = _found(run, _PART.sub("", said["quote"].strip("\"'“”")))
    if not turns:
        return abstention.but(evidence=english("Dropped: the judge quoted nothing that stands in the trace."))
    claimed = re.search(r"\d{1,6}", said["turn"])
    turn = int(claimed[0]) if claimed and int(claimed[0]) in turns else turns[0]
    return abstention.but(
        label=label, step=turn, evidence=f"{one_line(said['why'], 300)} “{one_line(quote, 400)}”".strip()
    )
