"""Runs a converted model on ONNX Runtime."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from react_core.common.errors import Outage, one_line
from react_core.common.language import _
from react_core.common.progress import Watcher
from react_core.models.local import layout, prefixes
from react_core.models.local.drafts import LONGEST_DRAFT, draft
from react_core.models.local.slots import Slot, Slots
from react_core.models.local.tokens import open_tokenizer

# Between chunks the user can cancel, and attention's scratch memory grows with the chunk.
_CHUNK_TOKENS = 256


def _open_session(graph: Path) -> Any:
    # The runtime reports to its maker by default, from the moment it starts. The call covers Windows' own tracing.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    # Threads that spin between passes would take the cores from the app's own pages.
    options.add_session_config_entry("session.intra_op.spin_duration_us", "200")
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # The arena would keep the scratch memory of the longest prompt for good.
    options.enable_cpu_mem_arena = False
    return onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])


def _choose(scores: NDArray[np.float32], temperature: float, random: np.random.Generator) -> int:
    if temperature <= 0:
        return int(scores.argmax())
    # The best score after adding Gumbel noise is a draw from the softmax, and nothing can overflow.
    return int((scores + temperature * random.gumbel(size=scores.shape)).argmax())


class Engine:
    """Serves one caller at a time."""

    def __init__(self, folder: Path) -> None:
        config = layout.read_config(folder)
        try:
            self._tokenizer = open_tokenizer(folder)
            self._session = _open_session(folder / layout.GRAPH_FILE)
        except Exception as error:  # Neither library has a base class for its errors.
            raise Outage(
                _(
                    "The model in {folder} cannot be loaded ({error}). If memory is short, choose a smaller "
                    "model; otherwise delete that folder and get the model again.",
                    folder=folder,
                    error=one_line(error, 120),
                )
            ) from error
        self._folder = folder
        self.context: int = config["max_position_embeddings"]
        self.slots = Slots(config)
        # A stored graph may score its last token only, and then cannot check a draft.
        self._drafts = any(each.name == "scored" for each in self._session.get_inputs())
        ends = config.get("eos_token_id", [])
        special = {number for number, token in self._tokenizer.get_added_tokens_decoder().items() if token.special}
        # Any special token leaves plain text: a chat model also ends by opening the next message.
        self._ends = special | set(ends if isinstance(ends, list) else [ends])

    def encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text).ids)

    def decode(self, tokens: Sequence[int]) -> str:
        return self._tokenizer.decode(list(tokens))

    def slot_for(self, prompt: list[int], examples: list[int], watcher: Watcher) -> tuple[Slot, int]:
        """A slot that holds at least the examples that open the prompt, and how many tokens needed no reading."""
        slot = self.slots.take(prompt)
        cached = len(slot.tokens)
        if len(examples) >= cached + prefixes.SHORTEST and prompt[: len(examples)] == examples:
            if prefixes.restore(self._folder, slot, examples):
                return slot, len(examples)
            self._read(slot, examples, watcher, _("Reading the prompt's examples, which is needed only once"))
            prefixes.save(self._folder, slot)
        return slot, cached

    def _read(self, slot: Slot, tokens: list[int], watcher: Watcher, note: str) -> NDArray[np.float32]:
        """Reads those of the tokens that the slot lacks, and returns the scores for the next one."""
        unread = tokens[len(slot.tokens) :]
        for start in range(0, len(unread), _CHUNK_TOKENS):
            watcher.check()
            watcher.on_note(note, start / len(unread))
            scores = self._pass(slot, unread[start : start + _CHUNK_TOKENS], 1)
        return scores

    def write(self, slot: Slot, prompt: list[int], temperature: float, seed: int, watcher: Watcher) -> Iterator[int]:
        """The tokens that follow the prompt, until the model ends its text. The caller keeps within the context."""
        random = np.random.default_rng(seed)
        rows = self._read(slot, prompt, watcher, _("Reading the prompt"))
        watcher.on_note(_("Writing"))
        guessed: list[int] = []
        while True:
            for held, scores in enumerate(rows):
                if (token := _choose(scores, temperature, random)) in self._ends:
                    return
                yield token
                if guessed[held : held + 1] != [token]:
                    break
            watcher.check()
            del slot.tokens[len(slot.tokens) - len(guessed) + held :]
            room = min(LONGEST_DRAFT, self.context - len(slot.tokens) - 1) if self._drafts else 0
            guessed = draft([*slot.tokens, token], room)
            rows = self._pass(slot, [token, *guessed], 1 + len(guessed))

    def _pass(self, slot: Slot, tokens: list[int], scored: int) -> NDArray[np.float32]:
        """Adds tokens to the slot. Returns a row of scores for what follows each of the last `scored`."""
        total = len(slot.tokens) + len(tokens)
        self.slots.reserve(slot, total)
        inputs = {
            "tokens": np.array([tokens], np.int64),
            "last_position": np.array([total - 1], np.int32),
            "length": np.array(total, np.int32),
        }
        if self._drafts:
            inputs["scored"] = np.arange(-scored, 0, dtype=np.int64)
        binding = self._session.io_binding()
        for name, value in inputs.items():
            binding.bind_cpu_input(name, value)
        binding.bind_output("logits")
        for number, buffer in enumerate(slot.buffers):
            # The same memory on both sides makes the runtime append in place.
            place = ("cpu", 0, np.float32, buffer.shape, buffer.ctypes.data)
            binding.bind_input(f"past{number}", *place)
            binding.bind_output(f"present{number}", *place)
        try:
            self._session.run_with_iobinding(binding)
        except RuntimeError as error:
            raise Outage(
                _(
                    "The local model failed ({error}). Free some memory, or choose another model.",
                    error=one_line(error, 160),
                )
            ) from error
        slot.tokens += tokens
        return np.array(binding.get_outputs()[0].numpy(), np.float32).reshape(scored, -1)
