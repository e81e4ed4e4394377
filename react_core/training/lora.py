"""LoRA through TRL and PEFT. Only this module needs the `train` extra."""

# not translated: the whole file, which only the command reaches.

import math
import os
import shutil
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from typing import Any

# TRL refuses several GPUs in one process.
os.environ["CUDA_VISIBLE_DEVICES"] = os.environ.get("CUDA_VISIBLE_DEVICES", "0").partition(",")[0]

import datasets
import torch
import transformers
from huggingface_hub import constants
from peft import LoraConfig
from trl import SFTConfig, SFTTrainer

from react_core.common.errors import LabError, one_line
from react_core.common.paths import atomically
from react_core.models.local import layout
from react_core.training.examples import IGNORED, TrainingExample
from react_core.training.schedule import EXAMPLES_A_STEP

RANK = 16
LEARNING_RATE = 5e-4
_SAVE_SECONDS, _TIMING_SECONDS = 60, 15
_LATEST = "latest"
"""Names the last checkpoint that was written whole."""
_ACTIVATION_BYTES = 110
"""Roughly, for each token, layer and feature."""
_MOST_ACTIVATIONS = 4e9

# TRL would report each training to Hugging Face.
constants.HF_HUB_DISABLE_TELEMETRY = True


def _finite(loss: float) -> float:
    if not math.isfinite(loss):
        raise LabError("The loss is not a number, so nothing was saved. Check the base's weights, or choose another.")
    return loss


def _load(base: Path, dtype: Any) -> Any:
    try:
        model, found = transformers.AutoModelForCausalLM.from_pretrained(
            base, dtype=dtype, local_files_only=True, output_loading_info=True
        )
    except Exception as error:  # It passes on those of several libraries.
        raise layout.unsupported(base, f"its weights cannot be loaded ({one_line(error, 100)})") from error
    if missing := sorted(found["missing_keys"]):  # They would be drawn at random.
        raise layout.unsupported(base, f"its weights lack {missing[0]}")
    return model


@contextmanager
def _enough_memory() -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # Only a GPU's shortage has a class of its own.
        if isinstance(error, RuntimeError) and "memory" not in str(error):
            raise
        raise LabError("Training ran out of memory. Free some, or choose a smaller --base.") from error


class _Progress(transformers.TrainerCallback):  # type: ignore[misc]
    def __init__(self, work: Path, on_step: Callable[[int, float], None]) -> None:
        self._work, self._on_step, self._due = work, on_step, 0.0

    def on_step_end(self, args: Any, state: Any, control: Any, **_others: Any) -> None:
        # Resumed from its last step, the trainer would take one more.
        control.should_save = time.monotonic() >= self._due and state.global_step < state.max_steps

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, float], **_others: Any) -> None:
        if "loss" in logs:
            self._on_step(state.global_step, _finite(logs["loss"]))

    def on_save(self, args: Any, state: Any, control: Any, **_others: Any) -> None:
        name = f"checkpoint-{state.global_step}"
        with atomically(self._work / _LATEST) as draft:
            draft.write_text(name, encoding="utf-8")
        for older in self._work.glob("checkpoint-*"):
            if older.name != name:
                shutil.rmtree(older)
        self._due = time.monotonic() + _SAVE_SECONDS


class _TurnTrainer(SFTTrainer):  # type: ignore[misc]
    def compute_loss(
        self, model: Any, inputs: dict[str, Any], return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        """Of one example. On a CPU, TRL's own would score every token of the observations, only to ignore it."""
        labels = inputs["labels"][0, 1:]
        scored = (labels != IGNORED).nonzero()[:, 0]
        logits = model(input_ids=inputs["input_ids"], logits_to_keep=scored, use_cache=False).logits[0]
        total = torch.nn.functional.cross_entropy(logits.float(), labels[scored], reduction="sum")
        return total / (len(scored) if num_items_in_batch is None else num_items_in_batch)


def _quieten() -> None:
    warnings.simplefilter("ignore")
    for library in (transformers.utils.logging, datasets.utils.logging):
        library.set_verbosity_error()
        library.disable_progress_bar()


def _dataset(examples: Sequence[TrainingExample]) -> Any:
    return datasets.Dataset.from_list([example.model_dump() for example in examples])


class LoraTrainer:
    """`work` holds its checkpoints, and it goes on from the latest."""

    @_enough_memory()
    def __init__(self, base: Path, work: Path, examples: Sequence[TrainingExample], steps: int, end: int) -> None:
        _quieten()
        self._base, self._work, self._examples = base, work, examples
        latest = work / _LATEST
        self._checkpoint = work / latest.read_text(encoding="utf-8") if latest.exists() else None
        self.steps_done = int(self._checkpoint.name.rpartition("-")[2]) if self._checkpoint else 0
        half = torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)
        model = _load(base, torch.bfloat16 if half else torch.float32)
        tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=str(base / layout.TOKENIZER_FILE))
        tokenizer.pad_token = tokenizer.eos_token = tokenizer.convert_ids_to_tokens(end)
        features = model.config.hidden_size * model.config.num_hidden_layers
        longest = max(len(example.input_ids) for example in examples)
        settings = SFTConfig(
            output_dir=str(work),
            max_steps=steps,
            per_device_train_batch_size=1,
            per_device_eval_batch_size=1,
            gradient_accumulation_steps=EXAMPLES_A_STEP,
            learning_rate=LEARNING_RATE,
            warmup_steps=steps // 20,
            bf16=half,
            gradient_checkpointing=_ACTIVATION_BYTES * features * longest > _MOST_ACTIVATIONS,
            dataset_kwargs={"skip_prepare_dataset": True},
            max_length=None,
            pad_to_multiple_of=None,
            dataloader_pin_memory=False,
            logging_steps=1,
            logging_nan_inf_filter=False,
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        transformers.set_seed(settings.seed)  # The adapter's first weights are drawn before the trainer seeds.
        adapter = LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules="all-linear", task_type="CAUSAL_LM")
        self._trainer = _TurnTrainer(
            model, settings, train_dataset=_dataset(examples), processing_class=tokenizer, peft_config=adapter
        )
        self._trainer.remove_callback(transformers.PrinterCallback)
        self.device = "the CPU" if settings.device.type == "cpu" else "the GPU"

    @_enough_memory()
    def seconds_an_example(self) -> float:
        """Timed on one of the usual length. The first try is slow, so it is repeated unless that would take long."""
        trainer, usual = self._trainer, mean(len(example.input_ids) for example in self._examples)
        example = min(self._examples, key=lambda each: abs(len(each.input_ids) - usual)).model_dump()
        trainer.model.train()
        batch = {name: each.to(trainer.args.device) for name, each in trainer.data_collator([example]).items()}
        tries: list[float] = []
        while len(tries) < 3 and sum(tries) < _TIMING_SECONDS:
            started = time.monotonic()
            loss = trainer.compute_loss(trainer.model, batch)
            loss.backward()
            _finite(loss.item())  # Also waits for a GPU.
            tries.append(time.monotonic() - started)
        trainer.model.zero_grad()
        return min(tries) * usual / len(example["input_ids"])

    @_enough_memory()
    def train(self, on_step: Callable[[int, float], None]) -> list[float]:
        """Gives the loss of every step, those before a resume included."""
        self._trainer.add_callback(_Progress(self._work, on_step))
        self._trainer.train(resume_from_checkpoint=self._checkpoint and str(self._checkpoint))
        return [entry["loss"] for entry in self._trainer.state.log_history if "loss" in entry]

    def losses_on(self, examples: Sequence[TrainingExample]) -> tuple[float, float]:
        """Without the adapter, and with it."""
        with self._trainer.model.disable_adapter():
            before = self._trainer.evaluate(_dataset(examples))["eval_loss"]
        return _finite(before), _finite(self._trainer.evaluate(_dataset(examples))["eval_loss"])

    def save(self, folder: Path) -> None:
        """The adapter, and the base with the adapter merged into it, which is what the lab runs."""
        self._trainer.model.save_pretrained(folder / "adapter", save_embedding_layers=False)
        self._trainer.model.merge_and_unload().to(torch.bfloat16).save_pretrained(self._work / "merged")
        for file in layout.weight_files(self._work / "merged") + list(self._work.glob("merged/*.index.json")):
            file.replace(folder / file.name)
        shutil.copyfile(self._base / layout.TOKENIZER_FILE, folder / layout.TOKENIZER_FILE)
