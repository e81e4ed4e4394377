"""A run as the data that trace/turns.js draws. Every page shows traces through these two files."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from pages.components.trace.highlights import changed_words, highlighted
from pages.components.trace.logs import Cast, as_text, gist, opening_gist, tool_view
from pages.components.trace.records import (
    CallView,
    Dissent,
    FieldView,
    Handover,
    LabelView,
    MetadataView,
    ModeView,
    PieceKind,
    RunView,
    SampleView,
    TurnView,
    VotesView,
)
from react_core.analysis.signs import turn_signs
from react_core.common.language import N_, NP_, _, ngettext, pgettext, reworded
from react_core.envs.logged import log_of
from react_core.envs.scene import scene_of
from react_core.forks import editable_fields
from react_core.importers.draft import UNKNOWN_MODEL
from react_core.lessons.files import glossary
from react_core.models.base import Exchange, ToolSpec
from react_core.models.registry import model_title
from react_core.records.label_set import Mode, modes_for
from react_core.records.labels import Label
from react_core.scoring.scorers import SCORER_TITLES, VERDICTS
from react_core.styles.catalog import CLOSED_BOOK, style_title
from react_core.styles.requests import request_of
from react_core.styles.variants import variant_title
from react_core.styles.votes import tally
from react_core.tasks.catalog import TASKS, is_sparse
from react_core.trace import EditableField, ModelCall, Run, Step, ToolCall

# Longer text is sent only when the reader asks for it.
_SENT_AT_FIRST = 3000
_LONGEST_CONTEXT = 20_000
_LONGEST_METADATA = 50_000
_MARKS = {"function": "your function", "log": "from the log"}  # not translated: ids of trace/words.js
_ENDINGS = {"limit": N_("ran out of turns"), "no_answer": N_("gave no answer")}
_ORIGINS = {"live": NP_("reply", "live"), "cached": NP_("reply", "cached"), "recorded": NP_("reply", "recorded")}
_REPLY_ENDINGS = {"stop": N_("ended by stop"), "length": N_("ended by length"), "refusal": N_("ended by refusal")}


def usage(calls: Sequence[ModelCall]) -> str:
    replies = [call.reply for call in calls]
    counted = [reply for reply in replies if reply.input_tokens is not None]
    read, written = (sum(getattr(reply, side) or 0 for reply in counted) for side in ("input_tokens", "output_tokens"))
    seconds = sum(reply.seconds for reply in replies)
    parts = [
        _("{read:,} tokens in, {written:,} out", read=read, written=written) if counted else "",
        _("{seconds:.1f} s", seconds=seconds) if seconds else "",
    ]
    return " · ".join(filter(None, parts))


def model_name(name: str) -> str:
    return _(name) if name == UNKNOWN_MODEL else model_title(name)


def turn_name(style: str, number: int) -> str:
    """A turn's number in the prompt. Where a vote comes first it has none, and ReAct counts from 1 after it."""
    if style != "cot-sc-then-react":
        return str(number)
    return str(number - 1) if number > 1 else "SC"


def _phrases(run: Run) -> dict[str, PieceKind]:
    phrases: dict[str, PieceKind] = {
        fact.sentence.strip(): "fact" for fact in run.question.facts if fact.sentence.strip()
    }
    golds = (gold.strip() for gold in run.question.golds)
    return phrases | {gold: "gold" for gold in golds if gold and gold.lower() not in VERDICTS}


def _dissent(run: Run) -> Dissent | None:
    if run.source_verdict is None or run.own_verdict in (None, run.source_verdict):
        return None
    return Dissent(scorer=_(SCORER_TITLES[run.question.scorer.name]), outcome="right" if run.own_verdict else "wrong")


def _ending(run: Run) -> str:
    if run.trained_on and run.done:
        return _("the model was trained on this question")
    return run.refusal or _(_ENDINGS.get(run.status, ""))


def _lacks_result(call: ToolCall) -> bool:
    return bool(call.tool) and call.observation is None and call.answer is None


def _fields(run: Run, step: Step, position: int, whole: Collection[str], glosses: Mapping[str, str]) -> list[FieldView]:
    """The opening is at position -1. A field's name is an id, which trace/words.js translates."""
    editable = editable_fields(run, position) if (run.steps or run.log) and position < len(run.steps) else []
    before = {(change.field, change.call): change.before for change in step.changes}

    def field(kind: EditableField, call: int, text: str, name: str = "", arguments: str = "", **more: Any) -> FieldView:
        key = f"{run.id}/{position}/{kind}/{call}"
        shown, given = (each if key in whole else each[:_SENT_AT_FIRST] for each in (text, arguments))
        old = next((text for place, text in before.items() if place == (kind, call)), None)
        if old is not None and name == "Answer":
            old = ToolCall(action=old).answer or old
        if old is not None:
            pieces = changed_words(old if shown == text else old[:_SENT_AT_FIRST], shown)
        else:
            pieces = highlighted(shown, _phrases(run) if kind == "observation" else {})
        return FieldView(
            key=key,
            kind=kind,
            name=name or kind.title(),
            call=call,
            editable=kind in editable,
            pieces=pieces,
            edited=old is not None,
            unsent=max(len(text) - len(shown), len(arguments) - len(given)),
            arguments=given,
            gloss=glosses.get(text.strip(), ""),
            **more,
        )

    fields = []
    if position < 0 and (run.system or ("system", 0) in before):
        # not translated
        fields.append(field("system", 0, run.system, "System prompt"))
    # Where our prompt asked for a thought, a missing one is worth seeing, and can be typed in.
    asked = "thought" in editable and not run.imported and not step.message and step.role == "agent" and not run.log
    if step.thought or asked or ("thought", 0) in before:
        fields.append(field("thought", 0, step.thought))
    is_blank = step.role != "agent" or not (fields or step.tool_calls or step.calls or step.samples)
    if step.message or (is_blank and position >= 0):
        # not translated
        name = step.role.title() if step.role != "agent" else "Message" if step.speaker else "Reply"
        # not translated
        fields.append(field("message", 0, step.message, "Task" if step.caller and name == "User" else name))
    for number, call in enumerate(step.tool_calls):
        answer = call.answer if step.phase in CLOSED_BOOK else None
        flag = "rejected" if call.rejected else ""
        if answer is not None:
            # not translated
            fields.append(field("action", number, answer, name="Answer"))
        else:
            given = call.arguments
            arguments = "" if given is None else as_text(given if isinstance(given, dict) else [given])
            note = _("The log has no result for it.") if run.imported and _lacks_result(call) else ""
            shown: dict[str, Any] = {"flag": flag, "tool": call.tool, "arguments": arguments, "note": note}
            fields.append(field("action", number, call.action, **shown))
        if call.observation is not None:
            flag = _MARKS.get(call.mark or "", call.mark) or ("error" if call.failed else "")
            about: dict[str, Any] = {
                "source": call.source,
                "note": reworded(call.note),
                "flag": flag,
                "tool": call.tool,
            }
            fields.append(field("observation", number, call.observation, **about))
    return fields


def _metadata(run: Run) -> MetadataView | None:
    if not run.metadata:
        return None
    text = as_text(run.metadata)
    glimpse = " · ".join(f"{key}: {value}" for key, value in run.plain_metadata.items()) or ", ".join(run.metadata)
    return MetadataView(glimpse=glimpse[:200], text=text[:_LONGEST_METADATA], cut=len(text) > _LONGEST_METADATA)


def _votes(run: Run, step: Step) -> VotesView | None:
    if not step.samples:
        return None
    votes = tally((sample.answer for sample in step.samples), run.question.scorer)
    samples = [SampleView(thought=sample.thought, answer=sample.answer) for sample in step.samples]
    return VotesView(tally=votes.votes, total=votes.samples, tied=votes.tied, samples=samples)


def _turn(
    run: Run,
    step: Step,
    position: int,
    whole: Collection[str],
    signs: list[str],
    cast: Cast | None,
    glosses: Mapping[str, str],
) -> TurnView:
    origins = {call.reply.origin for call in step.calls} - {"live"}
    others = {call.model.title for call in step.calls} - {run.setup.model.title}
    refused = [call.reply for call in step.calls if call.reply.ending == "refusal"]
    problems = [reworded(step.format_error)] if step.format_error else []
    problems += [
        " ".join([_("The model refused."), *map(reworded, reply.notes), reply.text]).strip() for reply in refused[:1]
    ]
    return TurnView(
        key=f"{run.id}/{position}",
        number=position + 1,
        name=turn_name(run.setup.style, position + 1),
        fields=_fields(run, step, position, whole, glosses),
        votes=_votes(run, step),
        tags=[
            *sorted(origins),
            *(["typed"] if step.typed else []),
            *(pgettext("model", "by {name}", name=model_name(name)) for name in sorted(others)),
        ],
        signs=signs,
        problems=problems,
        discarded="" if step.samples else "\n".join(filter(None, (call.discarded for call in step.calls))),
        usage=usage(step.calls),
        calls=len(step.calls),
        role=step.role,
        speaker=cast.speaker(step) if cast else None,
        nests=cast.nests(step) if cast else [],
        gist=(gist(step) if position >= 0 else opening_gist(run)) if cast else "",
    )


def _asking(run: Run) -> str:
    """Ours where a tool failed or a log has no result, and otherwise the model's."""
    words = (run.asking or "")[:_LONGEST_CONTEXT]
    return reworded(words) if run.outage or (run.pending and log_of(run)) else words


def run_view(run: Run, whole: Collection[str] = ()) -> RunView:
    """`whole` holds the keys of long fields to send in full."""
    question, setup, glosses = run.question, run.setup, glossary()
    first_phase = sum(step.phase == run.steps[0].phase for step in run.steps)
    known = question.task in TASKS
    signs, cast = turn_signs(run), Cast(run) if run.has_opening else None
    opening = Step(role="user", message=run.first_message, changes=run.changes)
    origins = {"recorded": run.recorded, "imported": run.imported, "diagnosis": run.purpose == "diagnosis"}
    # not translated: an id
    origins["hidden thinking"] = any(call.reply.hidden_thinking for call in run.calls)
    return RunView(
        id=run.id,
        noun=_(TASKS[question.task].noun) if known else _("Question"),
        question=question.text,
        question_gloss=glosses.get(question.text.strip(), ""),
        gold=question.gold,
        aliases=list(question.aliases),
        answer=run.answer,
        outcome=run.outcome,
        scorer=_(SCORER_TITLES[run.scored_by]) if run.done and run.scored_by else "",
        dissent=_dissent(run),
        ending=_ending(run),
        refused=run.status == "refused",
        f1=run.f1,
        reward=run.reward,
        requirements=[
            each.but(text=reworded(each.text)) if each.kind == "price" else each for each in run.requirements
        ],
        done=run.done,
        style=style_title(setup.style) + (f" ({variant_title(setup.variant)})" if setup.variant else ""),
        model=model_name(setup.model.title),
        tags=[tag for tag, has in origins.items() if has],
        usage=" · ".join(
            filter(None, [ngettext("{n:,} turn", "{n:,} turns", len(run.steps)) if run.steps else "", usage(run.calls)])
        ),
        opening=_turn(run, opening, -1, whole, [], cast, glosses) if cast else None,
        tools=list(map(tool_view, run.tools)),
        metadata=_metadata(run),
        turns=[
            _turn(run, step, position, whole, signs.get(position + 1, []), cast, glosses)
            for position, step in enumerate(run.steps)
        ],
        next_name=turn_name(setup.style, len(run.steps) + 1),
        context=str(question.details.get("context") or "")[:_LONGEST_CONTEXT],
        scene=scene_of(run)[:_LONGEST_CONTEXT],
        sparse=is_sparse(question.task),
        pending=_turn(run, run.pending, len(run.steps), whole, [], cast, glosses) if run.pending else None,
        asking=_asking(run) if run.status == "needs_input" else None,
        repeatable=not (run.tools or log_of(run)) and (not known or TASKS[question.task].repeatable),
        retriable=run.outage is not None,
        handover=Handover(after=first_phase, text=reworded(run.handover)) if run.handover else None,
        parent_id=run.branch.parent_id if run.branch else None,
    )


def modes_view(outcome: str, among: Sequence[Mode]) -> list[ModeView]:
    return [
        ModeView(
            **mode.model_dump() | {"title": mode.shown_title, "definition": mode.shown_definition},
            fitting=mode.fits in (outcome, "any") or outcome == "unscored",
        )
        for mode in modes_for(outcome, among)
    ]


def label_view(label: Label | None) -> LabelView | None:
    return LabelView.model_validate(label, from_attributes=True) if label else None


# not translated: it stands for what was sent
def _exchange_lines(exchange: Exchange) -> list[str]:
    return [
        *[f"assistant: {exchange.text}"] * (exchange.text is not None),
        *(f"tool call: {use.name} {use.arguments}" for use in exchange.uses),
        *(f"{'result' if exchange.uses else exchange.role}: {result}" for result in exchange.results),
    ]


def _tool_line(tool: ToolSpec) -> str:
    takes = tool.parameter or json.dumps(tool.parameters, ensure_ascii=False)
    return f"{tool.name}({takes}): {tool.description}".removesuffix(": ")


def call_view(run: Run, position: int, number: int) -> CallView:
    call = run.steps[position].calls[number]
    request, reply = request_of(run, position, call), call.reply
    history = request.history or "\n".join(line for each in request.exchanges for line in _exchange_lines(each))
    # not translated: ids, which run_view/inspector.js translates
    parts = {
        "Instruction": request.instruction,
        "Tools": "\n".join(map(_tool_line, request.tools)),
        "Examples": request.examples,
        "Question": request.question,
        "History": history[-200_000:],
        "Cue": request.cue,
    }
    return CallView(
        run=run.id,
        turn=position + 1,
        name=turn_name(run.setup.style, position + 1),
        number=number,
        calls=len(run.steps[position].calls),
        parts=[(name, text) for name, text in parts.items() if text or not (run.log or name == "Tools")],
        cut=len(history) - len(parts["History"]),  # not translated
        stop=list(request.stop),
        # not translated
        reply="\n".join([reply.text, *(f"tool call: {use.name} {use.arguments}" for use in reply.tool_uses)]),
        facts=[
            model_name(call.model.title),
            usage([call]),
            pgettext("reply", _ORIGINS[reply.origin]),
            _(_REPLY_ENDINGS[reply.ending]),
        ],
        sent=reply.sent,
        notes=list(map(reworded, reply.notes)),
    )
