"""The `local` back end: plain continuation by a small model inside the process."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from react_core.common.errors import LabError, Outage
from react_core.common.language import _
from react_core.common.progress import SILENT, Watcher
from react_core.common.remarks import remark
from react_core.models.base import Request, cut_at_stop
from react_core.models.local.files import (
    ModelMissing,
    canonical_name,
    check_runtime,
    is_prepared,
    is_ready,
    known_models,
    prepare,
)
from react_core.models.local.tuned import check_tuning
from react_core.models.local.waiting import WaitingLine
from react_core.trace import ModelSpec, Reply

if TYPE_CHECKING:
    from react_core.models.local.engine import Engine


@dataclass
class _LoadedModel:
    line: WaitingLine = field(default_factory=WaitingLine)
    engine: "Engine | None" = None

    def load(self, folder: Path, watcher: Watcher) -> "Engine":
        if self.engine is None:
            watcher.on_note(_("Loading the local model"))
            from react_core.models.local.engine import Engine

            self.engine = Engine(folder)
        return self.engine


# A model takes gigabytes, so all the threads of a process share one copy.
_SHARED: dict[Path, _LoadedModel] = {}


def preload(name: str) -> None:
    """Loads a prepared model in the background, while the person reads or types. Their turn reports any failure."""

    def load(folder: Path) -> None:
        with suppress(LabError), _SHARED[folder].line.turn(SILENT):
            _SHARED[folder].load(folder, SILENT)

    with suppress(LabError):
        if name in known_models() and is_prepared(name) and (folder := prepare(name)) not in _SHARED:
            _SHARED.setdefault(folder, _LoadedModel())
            threading.Thread(target=load, args=(folder,), name="load-model", daemon=True).start()


def _settled(text: str, stop: tuple[str, ...]) -> str:
    """The text without an end that may yet turn out to be a stop sequence, or half of a character."""
    text = text.rstrip("\N{REPLACEMENT CHARACTER}")
    unsure = max((size for each in stop for size in range(len(each)) if text.endswith(each[:size])), default=0)
    return text[: len(text) - unsure]


def _opening(request: Request) -> str:
    return f"{request.instruction}\n\n{request.shared_text}"


def prompt_text(request: Request) -> str:
    """All that the model reads, when it runs and when it is trained."""
    return _opening(request) + request.own_text


class LocalModel:
    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec

    def complete(self, request: Request, watcher: Watcher = SILENT) -> Reply:
        if request.tools:
            raise LabError(_("The local model has no native tool calls. Choose the react style, or another back end."))
        check_runtime()
        check_tuning(self.spec)
        if not is_ready(self.spec.name):
            raise ModelMissing(canonical_name(self.spec.name))
        folder = prepare(self.spec.name, watcher)
        shared = _SHARED.setdefault(folder, _LoadedModel())
        with shared.line.turn(watcher):
            try:
                return self._continue(shared.load(folder, watcher), request, watcher)
            except MemoryError as error:
                raise Outage(_("The local model ran out of memory. Free some, or choose a smaller model.")) from error

    def _continue(self, engine: "Engine", request: Request, watcher: Watcher) -> Reply:
        from react_core.models.local.drafts import is_looping

        started = time.monotonic()
        opening, prompt = _opening(request), engine.encode(prompt_text(request))
        if len(prompt) >= engine.context:
            raise Outage(
                _(
                    "The prompt has {count:,} tokens, and the local model's context holds {context:,}. Shorten "
                    "the prompt or the observations, or continue with a larger model.",
                    count=len(prompt),
                    context=engine.context,
                )
            )
        limit = min(request.max_tokens, engine.context - len(prompt))
        seed = int(request.key(self.spec)[:12], 16)
        # The opening's last token may merge with what follows it.
        slot, cached = engine.slot_for(prompt, engine.encode(opening)[:-1] if request.examples else [], watcher)
        written: list[int] = []
        text, stopped, looping = "", False, False
        for token in islice(engine.write(slot, prompt, request.temperature, seed, watcher), limit):
            written.append(token)
            raw = engine.decode(written)
            text = cut_at_stop(raw, request.stop)
            if (stopped := text != raw) or (looping := is_looping(written)):
                break
            watcher.on_text(_settled(text, request.stop))
        watcher.on_text(text)
        sent = {"max_tokens": limit, "temperature": request.temperature, "stop": list(request.stop)}
        return Reply(
            text=text,
            ending="length" if len(written) == limit and not stopped else "stop",
            input_tokens=len(prompt),
            output_tokens=len(written),
            cached_tokens=cached,
            seconds=time.monotonic() - started,
            notes=(remark("repeating"),) if looping else (),
            sent=sent | ({"seed": seed} if request.temperature > 0 else {}),
        )
