"""Asks the model for one turn, in each phase's own way. No action is carried out here."""

from dataclasses import dataclass

from react_core.common.language import N_, _, english
from react_core.common.progress import Watcher
from react_core.models.base import Model, Request, cut_at_stop
from react_core.styles.catalog import CLOSED_BOOK
from react_core.styles.conversation import MOST_TOKENS, native_call, next_speaker, read_reply
from react_core.styles.notation import Cue, notation_for
from react_core.styles.parser import Reading, read_answer, visible
from react_core.styles.requests import aside_request, build_request, schemas_of, turns_in
from react_core.styles.text_calls import joined
from react_core.styles.votes import tally
from react_core.tasks.catalog import is_sparse
from react_core.trace import Aside, ModelCall, Reply, Run, Sample, Step, ToolCall, ToolUse


def _what_went_wrong(reply: Reply, wanted: str) -> str:
    if reply.ending == "length":
        return english("The token limit cut the reply off before a whole {our_part}.", our_part=wanted)
    return (
        english("The reply held no readable {our_part}.", our_part=wanted)
        if reply.text.strip()
        else english("The reply was empty.")
    )


def _without_echo(reply: str, request: Request) -> str:
    """A chat model may copy the transcript before it adds its turn."""
    for copied in (request.question, request.history):
        if copied and reply.lstrip().startswith(copied):
            reply = reply.lstrip().removeprefix(copied)
    return reply


def _as_action(use: ToolUse, run: Run) -> ToolCall:
    if (call := native_call(use, run.tools)).name in schemas_of(run):
        return call
    if not isinstance(call.arguments, dict) or len(call.arguments) != 1:
        return ToolCall(action=f"{use.name}({use.arguments})", id=use.id, rejected=True)
    return ToolCall.of(use.name, *call.arguments.values()).but(id=use.id)


@dataclass(frozen=True)
class Turn:
    run: Run
    phase: str
    model: Model
    watcher: Watcher

    def ask(self, begun: Step | None) -> Step:
        """`begun` holds a thought that the model has to go on from."""
        if self.run.log:
            return self._conversing(begun)
        if self.phase == "cot-sc":
            return self._vote()
        if is_sparse(self.run.question.task):
            return self._line()
        if self.phase == "react-tools":
            return self._native(begun)
        return self._text(begun)

    def consult(self, aside: Aside) -> ModelCall:
        """A call that a tool makes."""
        self.watcher.on_text("")
        return self._send(aside_request(self.run, aside)).but(aside=aside)

    def _send(self, request: Request) -> ModelCall:
        self.watcher.check()
        reply = self.model.complete(request, self.watcher)
        settings = request.model_dump(include={"cue", "stop", "max_tokens", "temperature", "sample"})
        return ModelCall(model=self.model.spec, reply=reply, **settings)

    def _call(self, thought: str | None, draw: int = 0) -> tuple[ModelCall, Reading]:
        prompt = self.run.prompts[self.phase]
        notation = notation_for(self.run.question.task, prompt)
        cue = notation.cue(self.phase, prompt, len(turns_in(self.phase, self.run.steps)) + 1, thought)
        request = build_request(self.run, self.phase, cue, self.model.spec, draw)
        call = self._send(request)
        if call.reply.ending == "refusal":
            return call, Reading()
        text = _without_echo(call.reply.text, request)
        reading = notation.read(text, self.phase, prompt, cue)
        shown = visible(text).lstrip()
        past_stop = shown[len(cut_at_stop(shown, cue.stop)) :].strip()
        return call.but(discarded=reading.discarded or past_stop), reading

    def _text(self, begun: Step | None) -> Step:
        call, reading = self._call(begun.thought if begun else None)
        step = (begun or Step(phase=self.phase, thought=reading.thought)).but(calls=(call,))
        if call.reply.ending == "refusal":
            return step
        if reading.action is None:
            problem = _what_went_wrong(call.reply, N_("answer") if self.phase in CLOSED_BOOK else N_("action"))
            # As in the authors' code: keep the first line, and ask once more for the action alone.
            thought = step.thought if begun or self.phase in CLOSED_BOOK else step.thought.partition("\n")[0]
            attempt = reading.attempt
            retry, reading = self._call(thought, draw=1)
            step = step.but(thought=thought, calls=(call, retry), format_error=problem)
            if reading.action is None:
                return step.but(tool_calls=(ToolCall(action=reading.attempt or attempt, rejected=True),))
        return step.but(tool_calls=(ToolCall(action=reading.action),))

    def _line(self) -> Step:
        call, reading = self._call(None)
        step = Step(phase=self.phase, thought=reading.thought, calls=(call,))
        if reading.thought or call.reply.ending == "refusal":
            return step
        problem = None if reading.action else _what_went_wrong(call.reply, N_("thought or action"))
        return step.but(tool_calls=(ToolCall(action=reading.action or ""),), format_error=problem)

    def _vote(self) -> Step:
        calls, samples = [], []
        for draw in range(self.run.setup.samples):
            self.watcher.on_note(_("Sample {n} of {total:d}", n=draw + 1, total=self.run.setup.samples))
            call, reading = self._call(None, draw)
            calls.append(call)
            samples.append(Sample(thought=reading.thought, answer=ToolCall(action=reading.action or "").answer))
        winner = tally((sample.answer for sample in samples), self.run.question.scorer).winner
        return Step(
            phase=self.phase,
            samples=tuple(samples),
            calls=tuple(calls),
            tool_calls=() if winner is None else (ToolCall.of("Finish", winner),),  # not translated
            format_error=english("No sample held a readable answer.") if winner is None else None,
        )

    def _native(self, begun: Step | None) -> Step:
        cue = Cue(begun.thought if begun else "", (), wants_thought=begun is None)
        call = self._send(build_request(self.run, self.phase, cue, self.model.spec).but(max_tokens=MOST_TOKENS))
        reply = call.reply
        step = (begun or Step(phase=self.phase, thought=reply.text.strip())).but(calls=(call,))
        if reply.ending == "refusal":
            return step
        if reply.tool_uses:
            return step.but(tool_calls=tuple(_as_action(use, self.run) for use in reply.tool_uses))
        if answer := read_answer(reply.text, after_answer_cue=False).action:
            return step.but(tool_calls=(ToolCall(action=answer),))
        problem = _what_went_wrong(reply, N_("tool call"))
        return step.but(tool_calls=(ToolCall(action="", rejected=True),), format_error=problem)

    def _conversing(self, begun: Step | None) -> Step:
        cue = Cue(begun.thought if begun else "", (), wants_thought=begun is None)
        request = build_request(self.run, self.phase, cue, self.model.spec).but(max_tokens=MOST_TOKENS)
        call = self._send(request).but(cue=cue.text)
        step = Step() if call.reply.ending == "refusal" else read_reply(self.run, call.reply)
        if begun:
            step = step.but(thought=begun.thought, changes=begun.changes, raw=joined(begun.thought, step.written))
        is_whole = call.reply.ending == "refusal" or (call.reply.ending == "stop" and step.ready)
        problem = None if is_whole else _what_went_wrong(call.reply, N_("message or call"))
        speaker = next_speaker(self.run, self.run.steps)
        return step.but(phase=self.phase, calls=(call,), speaker=speaker, format_error=problem)
