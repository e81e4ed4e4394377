"""Real training, with TRL and PEFT; and exported data in real chat templates."""

import importlib.util
import json
import shutil
from pathlib import Path

import pytest

from react_core.cli.finetune import finetune
from react_core.cli.run import run as run_command
from react_core.cli.train import train as train_command
from react_core.common.errors import LabError
from react_core.datasets.catalog import open_dataset
from react_core.models.local.tuned import TrainingOptions, read_training
from react_core.models.registry import choose_model
from react_core.records.filters import RunFilter
from react_core.services.lab import open_lab
from react_core.services.labels.failure_modes import Scope
from react_core.services.reports.report import WRITERS, build_report
from react_core.services.runs.queries import list_runs
from react_core.services.training import tuning
from react_core.services.training.tuned_models import tuned_models
from react_core.services.transfer.finetuning import part_of
from react_core.store.runs import add_run
from react_core.store.usage import recent_usage
from react_core.trace import Reply, ToolUse
from tests.cli.commands import started
from tests.scripted import ScriptedModel, starter_run, to_the_end
from tests.support import need, wait_for


@pytest.fixture(autouse=True)
def _extra(monkeypatch):
    need(importlib.util.find_spec("trl"), "The extra `train` is not installed")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # Threads that spin would wait for the other tests' core.


@pytest.fixture
def tiny(smollm2, tmp_path):
    """Random weights, with the real tokenizer."""
    import torch
    import transformers

    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.LlamaConfig(vocab_size=49152, eos_token_id=2, tie_word_embeddings=True, **sizes)
    transformers.LlamaForCausalLM(config).save_pretrained(tmp_path / "tiny")
    shutil.copyfile(smollm2 / "tokenizer.json", tmp_path / "tiny/tokenizer.json")
    return tmp_path / "tiny"


def test_the_command_resumes_after_a_kill_and_its_model_runs(smollm2, capsys):
    lab, out = open_lab(), Path("tuned")
    flags = ["--name", "recorded-3b", "--style", "standard", "--base", str(smollm2), "--steps", "3", "--out", "tuned"]
    flags += ["--hold-out", "0.3"]
    with started("train", *flags) as process:
        wait_for(lambda: (out / "in-progress/latest").exists() or process.poll() is not None, 180)
        process.kill()
        said = process.stderr.read()
    assert "Estimate: " in said.partition("Step 1 of 3: loss ")[0], said
    with pytest.raises(LabError, match="has not ended"):
        choose_model("local", "tuned")
    with pytest.raises(LabError, match="other settings"):
        train_command(out, "recorded-3b", "standard", str(smollm2), 4, 0.3)
    train_command(out, "recorded-3b", "standard", str(smollm2), 3, 0.3)
    assert "Resuming after step 1. " in capsys.readouterr().err
    training = read_training(out)
    assert len(training.losses) == 3
    assert training.held_out_loss[1] < training.held_out_loss[0]
    assert [spec.title for spec in tuned_models(lab)] == ["tuned"]

    right = list_runs(lab, RunFilter(batch=["recorded-3b"], style=["standard"], outcome=["right"]), 99)
    questions = [open_dataset(row.dataset).question(row.question_index) for row in right]
    seen = {each.index for each in questions if each.dataset == "starter" and part_of(each, 0.3) == "train"}
    drawn = set(open_dataset("starter").sample(8, 233))
    assert drawn & seen
    with pytest.raises(LabError, match="cannot be scored"):
        run_command(backend="local", model=["tuned"], idx=min(seen))
    run_command(backend="local", model=["tuned"], n=8, name="after", quiet=True)
    assert capsys.readouterr().err == f"Left out, questions that a model was fine-tuned on: {len(drawn & seen)}\n"
    rows = list_runs(lab, RunFilter(batch=["after"]), 99)
    assert {(row.question_index, row.style, row.model) for row in rows} == {
        (n, "standard", "tuned") for n in drawn - seen
    }
    assert "tuned" in {each.model for each in recent_usage(lab.db)}
    report = json.loads(WRITERS["json"](build_report(lab, Scope(batches=("after",)))))
    assert [(row["variant"], row["scored"]) for row in report["scores"]] == [("fine-tuned", len(drawn - seen))]


class Interrupter(tuning.TrainingWatcher):
    def on_step(self, step, loss):
        if step == 3:
            raise KeyboardInterrupt


def test_a_resumed_training_ends_as_an_unbroken_one_and_its_loss_is_the_turns_alone(tiny, tmp_path):
    import torch
    import transformers
    from huggingface_hub import constants

    lab, watcher = open_lab(), tuning.TrainingWatcher()
    options = TrainingOptions(batch="recorded-3b", base=str(tiny), steps=4, held_out=0.2)
    tuning.estimate_training(lab, watcher, options, tmp_path / "broken")
    assert not (tmp_path / "broken").exists()
    with pytest.raises(KeyboardInterrupt):
        tuning.train(lab, Interrupter(), options, tmp_path / "broken")
    held_out = json.loads((tmp_path / "broken/in-progress/examples.json").read_text())["validation"]
    (tmp_path / "broken/in-progress/checkpoint-2").mkdir()  # As a kill leaves one that is being written.
    resumed, unbroken = (tuning.train(lab, watcher, options, tmp_path / name) for name in ("broken", "whole"))
    assert resumed == unbroken
    assert (tmp_path / "broken/model.safetensors").read_bytes() == (tmp_path / "whole/model.safetensors").read_bytes()
    assert (tmp_path / "whole/model.safetensors").read_bytes() != (tiny / "model.safetensors").read_bytes()
    base = transformers.AutoModelForCausalLM.from_pretrained(tiny)
    with torch.no_grad():
        losses = [base(**{key: torch.tensor([ids]) for key, ids in each.items()}).loss.item() for each in held_out]
    assert unbroken.held_out_loss[0] == pytest.approx(sum(losses) / len(losses), abs=1e-4)
    assert constants.HF_HUB_DISABLE_TELEMETRY

    further = options.but(batch="recorded-3b", style="cot", base=str(tmp_path / "whole"), steps=1, held_out=0.9)
    further = tuning.train(lab, watcher, further, tmp_path / "further")
    assert further.questions >= unbroken.questions
    assert further.tuning.base == str(tiny)


def test_bad_input_is_refused_before_anything_is_written(smollm2, tmp_path):
    lab, good = open_lab(), TrainingOptions(batch="recorded-3b", base=str(smollm2))
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/config.json").write_text("{}")
    for options, folder, cause in (
        (good, "mine", "not an empty folder"),
        (good, "mine/config.json", "not an empty folder"),
        (good.but(style="cot-sc"), "new", "cannot be trained"),
        (good.but(steps=0), "new", "between 1 and"),
        (good.but(held_out=1), "new", "below 1"),
        (good.but(held_out=0.99999), "new", "Hold out a smaller share"),
        (good.but(base="7B"), "new", "no local model or folder"),
        (good.but(batch="none"), "new", "no batch"),
        (good.but(batch=None), "new", "no right ReAct run"),
    ):
        with pytest.raises(LabError, match=cause):
            tuning.train(lab, tuning.TrainingWatcher(), options, tmp_path / folder)
    assert not (tmp_path / "new").exists()
    assert [path.name for path in (tmp_path / "mine").iterdir()] == ["config.json"]


def test_a_base_that_cannot_be_trained_is_named_and_leaves_the_folder_free(tiny, tmp_path):
    from safetensors.torch import load, save

    lab, weights = open_lab(), load((tiny / "model.safetensors").read_bytes())
    for number, (name, content, cause) in enumerate(
        [
            ("tokenizer.json", b"{", "tokenizer.json cannot be read"),
            ("model.safetensors", b"half", "weights cannot be loaded"),
            (
                "model.safetensors",
                save({key: each for key, each in weights.items() if "mlp" not in key}),
                "weights lack",
            ),
            ("model.safetensors", save({key: each / 0 for key, each in weights.items()}), "not a number"),
        ]
    ):
        (shutil.copytree(tiny, base := tmp_path / str(number)) / name).write_bytes(content)
        options = TrainingOptions(batch="recorded-3b", style="standard", base=str(base))
        with pytest.raises(LabError, match=cause):
            tuning.train(lab, tuning.TrainingWatcher(), options, tmp_path / "out")


@pytest.mark.parametrize("shape", ["messages", "prompt-completion"])
def test_exported_calls_pass_through_real_chat_templates(no_recordings, tmp_path, shape):
    import datasets
    import trl
    from transformers.utils.chat_template_utils import render_jinja_template

    def using(name, **arguments):
        return Reply(text="", tool_uses=(ToolUse(id=name, name=name, arguments=json.dumps(arguments)),))

    model = ScriptedModel([using("Search", title="Hans Christian Andersen"), using("Finish", answer="Odense")])
    add_run(open_lab().db, to_the_end(starter_run("react-tools"), model))
    finetune(out=tmp_path / "train.jsonl", form=shape)
    *_, row = datasets.Dataset.from_json(str(tmp_path / "train.jsonl"), cache_dir=str(tmp_path / "cache"))
    messages = row.get("messages") or row["prompt"] + row["completion"]
    for name, wanted in {
        "qwen2_5": '{"name": "Search", "arguments": {"title": "Hans Christian Andersen"}}',
        "llama3_1": '{"name": "Search", "parameters": {"title": "Hans Christian Andersen"}}',
        "qwen3_coder": "<function=Search>\n<parameter=title>\nHans Christian Andersen\n</parameter>\n</function>",
        "gptoss": '<|message|>{"title": "Hans Christian Andersen"}<|call|>',
        "mistral_nemo": '{"name": "Search", "arguments": {"title": "Hans Christian Andersen"}, "id": "call00001"}',
    }.items():
        template = (Path(trl.__file__).parent / f"chat_templates/{name}.jinja").read_text("utf-8")
        [text], _ = render_jinja_template([messages], row["tools"], chat_template=template, bos_token="", eos_token="")
        assert wanted in text, name
    finetune(out=tmp_path / "openai.jsonl", form="openai")
    call = json.loads((tmp_path / "openai.jsonl").read_text())["messages"][2]["tool_calls"][0]
    assert call["function"]["arguments"] == '{"title": "Hans Christian Andersen"}'
