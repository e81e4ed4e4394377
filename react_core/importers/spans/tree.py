"""Makes a run of one trace's spans."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from react_core.common.errors import LabError, one_line
from react_core.common.language import N_, _
from react_core.importers.base import ImportedRun, drafted
from react_core.importers.conversation import read_conversation
from react_core.importers.draft import DraftRun, as_score
from react_core.importers.fields import fields_of, fill_in, keep_metadata
from react_core.importers.labelled_chat import uses_labels
from react_core.importers.messages import Message, text_of
from react_core.importers.spans.agents import SIDE_CALL, Agents
from react_core.importers.spans.history import squashed
from react_core.importers.spans.payloads import read_messages, system_text
from react_core.importers.spans.span import NO_AGENT, Span
from react_core.importers.transcript import labelled
from react_core.trace import stable_id

WHOLE = "(trace)"
"""The id of a span that stands for the trace itself."""
SCORE = "score."
"""What the names of a tracer's scores begin with in the metadata."""
_VERDICTS = ("correct", "correctness", "accuracy", "exact_match", "success", "reward")
_TASK = ("task_id", "trial", "epoch", "repeat", "dataset", "gold", "ground_truth", "expected_output")
_LONG_TEMPLATE = 200
_ABOUT_ALL = ("session_id", "user_id")


@dataclass(eq=False)
class _Placed:
    span: Span
    tool: Span | None = None
    """The call that it is inside."""
    above: "_Placed | None" = None
    """Its parent, unless that is a call."""
    model: "_Placed | None" = None
    """The model's span that it is inside, within one agent."""
    inner: list[Span] = field(default_factory=list)
    """For a model's span: those inside it that have messages."""
    holds_model: bool = False


def _nodes(spans: list[Span]) -> list[_Placed]:
    """Parents before their children, each with what it inherits."""
    ids, children = {span.id for span in spans}, defaultdict[str, list[Span]](list)
    for span in spans:
        children[span.parent if span.parent in ids and span.parent != span.id else ""].append(span)
    found = [_Placed(span) for span in children[""]]
    for node in found:
        above = node.span
        for span in children[above.id]:
            if above.kind == "tool":
                found.append(_Placed(span, above))
                continue
            span.within = above if above.kind == "agent" else above.within
            span.agent = span.agent or above.agent
            model = node if above.kind == "model" else None if above.kind == "agent" else node.model
            found.append(_Placed(span, node.tool, node, model))
    if len(found) < len(spans):
        raise LabError(_("Its spans name each other as parents, in a circle."))
    return found


def _models(nodes: list[_Placed], left_out: Counter[str]) -> Iterator[_Placed]:
    """A framework and its SDK may each record the same call, one span inside the other."""
    for node in reversed(nodes):
        span = node.span
        if span.kind == "model":
            read_messages(span, Counter() if node.holds_model else left_out)
            if len(node.inner) == 1:
                (inner,) = node.inner
                inner.sent, inner.reply = inner.sent or span.sent, inner.reply or span.reply
                inner.tools, inner.system = inner.tools + span.tools, inner.system or span.system
            # Google's ADK puts the agent that takes over inside the model call that hands over to it.
            if node.inner or (node.holds_model and not any(each.calls for each in span.reply)):
                span.kind = ""
            elif span.sent or span.reply:
                node.inner, node.holds_model = [span], True
                left_out[N_("Model calls that failed, with no reply")] += span.error is not None and not span.reply
                yield node
            elif not node.model:
                left_out[N_("Model calls whose messages were not recorded")] += 1
            if node.model:
                node.model.inner += node.inner[:2]
        if node.above:
            node.above.holds_model |= node.holds_model


def _tools(nodes: list[_Placed]) -> Iterator[_Placed]:
    """So may a tool's client and its server."""
    same: dict[Span | None, Span] = {}
    for node in nodes:
        span, outer = node.span, same.get(node.tool, node.tool)
        node.tool = outer
        if span.kind != "tool":
            continue
        is_same = outer and (outer.tool or outer.name) == (span.tool or span.name) and span.within is None
        if outer and is_same and not (outer.call_id and span.call_id and outer.call_id != span.call_id):
            same[span], outer.inputs, outer.outputs = outer, outer.inputs + span.inputs, outer.outputs + span.outputs
            outer.call_id, outer.error = (
                outer.call_id or span.call_id,
                span.error if outer.error is None else outer.error,
            )
        else:
            yield node


def _frames(nodes: list[_Placed], busy: set[Span | None]) -> Iterator[_Placed]:
    """The outermost spans that say what was asked or answered. Inside a call, only an agent's can."""
    covered: set[_Placed | None] = set()
    for node in nodes:
        span = node.span
        if node.above in covered:
            covered.add(node)
            continue
        may_frame = span.kind == "agent" or (span.kind == "" and node.tool is None)
        if may_frame and (node.holds_model or node.tool not in busy):
            read_messages(span, Counter())
            if span.sent or span.reply:
                covered.add(node)
                yield node


def _with_system(span: Span) -> None:
    agent = span.within
    if agent and not agent.system and not agent.sent:
        read_messages(agent, Counter())
    has_one = any(each.role == "system" for each in span.sent)
    text = system_text(span.system or (agent.system if agent and not has_one else None))
    if text and squashed(text) not in "".join(squashed(each.text) for each in span.sent if each.role == "system"):
        span.sent.insert(0, Message("system", text))
    span.tools = span.tools or (agent.tools if agent else [])


def _as_model_call(span: Span) -> Span:
    """For a trace without model calls. A graph's output is its whole state, which holds its input again."""
    is_state = any(each.role == "user" for each in span.reply)
    asked = {squashed(each.text) for each in span.reply} if is_state else set()
    messages = [each for each in span.sent if squashed(each.text) not in asked] + span.reply
    turn = next((number for number, each in enumerate(messages) if each.role == "assistant"), len(messages))
    return replace(span, sent=messages[:turn], reply=messages[turn:], within=span)


def _once(models: list[_Placed]) -> Iterator[_Placed]:
    """Two tracers that know nothing of each other record the same call at the same time."""
    last: dict[object, Span] = {}
    for node in models:
        span = node.span
        ids = tuple(call.id for each in span.reply for call in each.calls)
        key = (node.tool, ids, len(span.sent), *(each.text for each in (*span.sent[-1:], *span.reply)))
        twin = last.get(key)
        if not (twin and twin.start <= span.start and span.end < twin.end and twin.parent != span.parent):
            last[key] = span
            yield node


def _texts(messages: list[Message]) -> Iterator[str]:
    for each in messages:
        yield each.text
        for call in each.calls:
            yield from (text_of(call.arguments), call.result or "")


def _framed(messages: list[Message], frames: list[Span], left_out: Counter[str]) -> str:
    """Adds what the user asked and was answered, where no model call shows it. Gives that answer."""
    texts = dict.fromkeys(map(squashed, _texts(messages)))
    whole = "".join(texts)
    asked = [each for each in frames[0].sent if each.role == "user"][-1:]
    if asked and squashed(asked[0].text) not in whole:
        place = next((n for n, each in enumerate(messages) if each.role != "system"), len(messages))
        messages.insert(place, asked[0])
    last = frames[-1].reply[-1] if frames[-1].reply else None
    others = {squashed(m.text) for span in frames for m in span.sent + span.reply if m not in (last, *asked)}
    unseen = sum(text not in whole for text in others - texts.keys())
    left_out[N_("Messages in the span of an agent or a chain, which no model call shows")] += unseen
    if last is None or last.role != "assistant" or last.calls:
        return ""
    said = squashed(messages[-1].text)
    if squashed(last.text) not in whole and not (said and said in squashed(last.text)):
        messages.append(Message("assistant", last.text))
    return last.text


def _add_facts(draft: DraftRun, nodes: list[_Placed], models: list[Span], main: list[Span]) -> None:
    roots = [node.span for node in nodes if node.above is None and node.tool is None]
    about: dict[str, Any] = {"name": roots[0].name}
    if 0 < roots[0].start < 1e10:
        about["started"] = datetime.fromtimestamp(roots[0].start, UTC).isoformat(timespec="seconds")
    for place, name in enumerate(("input_tokens", "output_tokens")):
        if counts := [int(count) for span in models if str(count := span.tokens[place]).isdecimal()]:
            about[name] = sum(counts)
    for node in reversed(nodes):
        about |= {name: node.span.metadata[name] for name in _ABOUT_ALL if name in node.span.metadata}
    about |= next(({"agent": span.agent} for span in main if span.agent), {}) | roots[0].metadata
    if error := next(
        filter(None, (span.error for span in (*roots, *main[-1:]) if span.kind != "model" or span in main[-1:])), None
    ):
        about["error"] = one_line(error, 500)
    fill_in(draft, {name: value for name, value in fields_of(about).items() if name in _TASK})
    keep_metadata(draft, about, ())
    draft.model = next((one_line(span.model, 200) for span in (*main, *models) if span.model), None)
    scores = (as_score(about.get(SCORE + name)) for name in _VERDICTS)
    draft.score = next((score for score in scores if score is not None), draft.score)


def _in_order(spans: list[Span]) -> list[Span]:
    """The same whatever the file's order, unless that is all there is to go by."""
    found = list({span.id: span for span in spans}.values())
    for span in found:
        span.end = max(span.end, span.start)
    if any(span.start for span in found):
        return sorted(found, key=lambda span: (span.start, span.end, span.id))
    for number, span in enumerate(found):
        span.start = span.end = number - len(found)
    return found


def _as_written(messages: list[Message]) -> list[Message]:
    """Where each call is an Action line of its reply, the tools' spans add only the observations."""
    found = []
    for each in messages:
        acts = sum(part is not None and part.kind == "action" for part in map(labelled, each.text.split("\n")))
        if len(each.calls) > min(acts, 1) or any(call.inner for call in each.calls):
            return messages
        results = [Message("tool", call.result) for call in each.calls if call.result is not None]
        found += [replace(each, calls=[]), *results]
    return found if uses_labels(found) else messages


def _question(messages: list[Message], frames: list[Span]) -> str:
    """What the user asked, where the model got it inside a long template."""
    asked = [each.text for span in frames[:1] for each in span.sent if each.role == "user"]
    prompt = next((each.text for each in messages if each.role == "user"), "")
    return asked[0] if len(asked) == 1 and asked[0] in prompt and len(prompt) - len(asked[0]) > _LONG_TEMPLATE else ""


def _conversation(nodes: list[_Placed], left_out: Counter[str]) -> DraftRun:
    models = list(_models(nodes, left_out))
    tools = list(_tools(nodes))
    models = list(_once(sorted(models, key=lambda node: (node.span.start, len(node.span.sent), node.span.id))))
    busy = {node.tool for node in models}
    frames = sorted(_frames(nodes, busy), key=lambda node: node.span.start)
    spans = defaultdict[Span | None, list[Span]](list)
    for node in (*models, *(each for each in frames if each.tool not in busy)):
        spans[node.tool].append(span := node.span if node.tool in busy else _as_model_call(node.span))
        _with_system(span)
    for node in sorted(tools, key=lambda node: node.span.start):
        spans[node.tool].append(node.span)
    if not (models or frames or any(node.span.inputs or node.span.outputs for node in tools)):
        if tools or any(node.span.kind in ("model", "agent") for node in nodes):
            raise LabError(_("Its spans hold no messages. Switch on the capture of content in your tracer."))
        raise LabError(_(NO_AGENT))
    if not models and sum(node.span.kind == "" for node in frames) > 1:
        raise LabError(_("Its spans do not say which of them are a model's calls. Export them with their attributes."))
    has_calls = any(each.calls for node in models for each in node.span.reply)
    agents = Agents(spans, left_out)
    messages = agents.messages()
    outer = [node.span for node in frames if node.tool is None and None in busy]
    answer = _framed(messages, outer, left_out) if outer else ""
    draft = read_conversation(
        messages if has_calls else _as_written(messages), _question(messages, outer), list(agents.tools.values())
    )
    if not draft.steps:
        raise LabError(_("It holds no reply and no tool call."))
    if messages[-1].name == SIDE_CALL:
        draft.answer = answer or agents.main.entries[-1].message.text or None
    elif not draft.final_answer or any(each.role == "assistant" and each.text == answer for each in messages[:-1]):
        draft.answer = answer or draft.answer
    _add_facts(draft, nodes, [node.span for node in models], agents.main.spans)
    return draft


def read_trace(format_name: str, trace_id: str, given: list[Span], left_out: Counter[str]) -> ImportedRun:
    spans = _in_order(given)
    ids = {span.id for span in spans}
    missing = len({span.parent for span in spans} - ids - {""})
    left_out[N_("Parent spans that are not in the file")] += missing
    left_out[N_("Spans of retrievers")] += sum(span.kind == "retriever" for span in spans)
    left_out[N_("Spans that are of no model, tool or agent")] += sum(
        span.kind == "" and span.id != WHOLE for span in spans
    )
    try:
        if "" in ids:
            raise LabError(_("One of its spans has no id."))
        draft = _conversation(_nodes(spans), left_out)
    except LabError as error:
        raise LabError(
            _("{tracer} trace {trace}: {our_cause}", tracer=format_name, trace=one_line(trace_id, 40), our_cause=error)
        ) from error
    draft.metadata |= {"missing_parent_spans": missing} if missing else {}
    draft.source_id = one_line(trace_id, 200)
    draft.left_out += left_out
    found = drafted(format_name, draft)
    return replace(found, digest=stable_id(trace_id, found.run.id))
