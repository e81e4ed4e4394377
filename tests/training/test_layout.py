"""A tuned model is given, token for token, what it was trained on. Only its network is stood in for."""

import re
import shutil
from collections import Counter

import pytest
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from react_core import forks, loop
from react_core.common.errors import LabError
from react_core.datasets.catalog import open_dataset
from react_core.diagnosis.procedure import plan
from react_core.diagnosis.records import DiagnosisRequest
from react_core.envs.registry import open_environment
from react_core.exporters.inspect_log import to_sample
from react_core.models.local import engine, layout
from react_core.models.local.model import LocalModel, prompt_text
from react_core.models.local.tuned import TRAINING_FILE, TrainingOptions, was_trained_on
from react_core.models.registry import choose_model
from react_core.services.training.data import prepare
from react_core.styles.requests import request_of
from react_core.trace import Edit, Question, Setup
from react_core.training.examples import IGNORED
from tests.made_runs import NOBEL, made_run, rejected
from tests.scripted import SCRIPTED, ScriptedModel, starter_run, to_the_end, turns

REACT = [" I look, <|im_end|>.\nAction 1: Search[Hans Christian Andersen]", " Found.\nAction 2: Finish[Odense]"]
CHINESE = ["先查一下。\n行动 1：Search[安徒生]", "找到了。\n行动 2：Finish[欧登塞]"]
CASES = {
    "react": ("starter", "react", REACT),
    "act": ("starter", "act", [" Search[Andersen]", " Lookup[born]", " Finish[Odense]"]),
    "cot": ("starter-claims", "cot", [" It is so.\nAnswer: SUPPORTS"]),
    "standard": ("starter", "standard", [" Odense"]),
    "chinese": ("starter-zh", "react", CHINESE),
    "toolbox": ("toolbox", "react", [" A sum.\nAction 1: Calculator[2 * 3]", " Done.\nAction 2: Finish[6]"]),
    "shop": ("webshop", "react", [" think[I search.]", " search[tea]", " click[Back to Search]"]),
}


def played(dataset, style, replies):
    setup = Setup(model=SCRIPTED, style=style, max_steps=len(replies))
    run = loop.start(open_dataset(dataset).question(0), setup)
    return to_the_end(run, ScriptedModel(replies), open_environment(run))


@pytest.fixture
def tune(smollm2, tmp_path, monkeypatch):
    """Gives a model that knows its examples by heart and nothing else, and the examples."""
    folder = tmp_path / "tuned"
    folder.mkdir()
    for name in (layout.CONFIG_FILE, layout.TOKENIZER_FILE):
        shutil.copyfile(smollm2 / name, folder / name)
    for name in (layout.GRAPH_FILE, layout.WEIGHTS_FILE):
        (folder / name).touch()
    monkeypatch.setattr(engine, "_open_session", lambda graph: type("Session", (), {"get_inputs": list}))

    def tuned(runs, style):
        training, examples = prepare(runs, TrainingOptions(style=style, base="base", held_out=0), folder, Counter())
        (folder / TRAINING_FILE).write_text(training.model_dump_json())

        def recite(self, slot, prompt, *others):
            [labels] = {tuple(each.labels) for each in examples.train[::-1] if begins_a_turn(each, prompt)}
            for token in labels[len(prompt) :]:
                assert token != IGNORED, "It was never taught to end this turn."
                if token == examples.end:
                    return
                yield token

        monkeypatch.setattr(engine.Engine, "write", recite)
        return LocalModel(choose_model("local", str(folder))), examples.train

    tuned.folder = folder
    return tuned


def begins_a_turn(example, prompt):
    edge = example.labels[len(prompt) - 1 : len(prompt) + 1]
    return example.input_ids[: len(prompt)] == prompt and [each == IGNORED for each in edge] == [True, False]


def rerun(run, model, style=None):
    new = loop.start(run.question, run.setup.but(model=model.spec, style=style or run.setup.style))
    return to_the_end(new, model, open_environment(new))


@pytest.mark.parametrize("case", CASES)
def test_every_prompt_opens_an_example_and_only_the_replies_have_a_loss(tune, case):
    run = played(*CASES[case])
    model, examples = tune([run], run.setup.style)
    again = rerun(run, model)
    assert [step.texts for step in again.steps] == [step.texts for step in run.steps]
    assert len(examples) == 1
    taught = sum(label != IGNORED for label in examples[0].labels)
    assert taught == sum(call.reply.output_tokens for call in again.calls) + (again.answer is not None)
    assert not any(request_of(again, n, step.calls[0]).examples for n, step in enumerate(again.steps))
    assert (again.trained_on, again.outcome, again.em, again.f1) == (True, "unscored", None, None)


def test_tokens_that_merge_across_a_turns_edge_begin_another_example(tune):
    run = played(*CASES["react"])
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(False, use_regex=False), decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        special_tokens=["<a>", "<b>", "<end>"], initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator([": I", ": F"], trainer)
    tokenizer.save(str(tune.folder / layout.TOKENIZER_FILE))
    model, examples = tune([run], "react")
    assert len(examples) == 2
    assert [step.texts for step in rerun(run, model).steps] == [step.texts for step in run.steps]


def test_act_learns_from_react_less_its_thoughts_and_its_invalid_turns(tune):
    run = played("starter", "react", [" Hm.\nAction 1: Google[x]", " Hm.", *REACT])
    assert run.steps[0].broke_format
    model, _ = tune([run], "act")
    again = rerun(run, model, "act")
    assert [(step.thought, step.action) for step in again.steps] == [("", step.action) for step in run.steps[1:]]


def test_runs_that_cannot_be_taught_are_counted(smollm2):
    good = made_run(rejected("Google[x]"), NOBEL, answer="Sanremo")
    runs = [
        good,
        good,
        made_run(("Browse[x]", "A page."), answer="x"),
        made_run(("Search[x]", "x " * 9000), answer="x"),
    ]
    runs.append(good.but(imported=True, system="You are a clerk."))
    training, _ = prepare(runs, TrainingOptions(base="base", held_out=0), smollm2, Counter())
    assert (training.runs, sorted(training.left_out.values())) == (1, [1, 1, 1, 1])


def test_it_refuses_any_other_layout(tune):
    model, _ = tune([played(*CASES["react"])], "react")
    for question, choices, cause in (
        (Question(text="Who?"), {"style": "cot"}, "fine-tuned on ReAct runs"),
        (Question(text="Who?"), {"prompt": "one-example"}, "only the prompt of its training"),
        (Question(text="It is.", task="claim"), {}, "another task"),
        (Question(text="安徒生是谁？"), {}, "another task, language"),
    ):
        with pytest.raises(LabError, match=cause):
            loop.start(question, Setup(model=model.spec, **choices))
    tune([played("starter", "react", [" Easy.\nAction 1: Finish[Odense]"])], "react")
    with pytest.raises(LabError, match="trained anew"):
        rerun(played(*CASES["react"]), model)


def test_a_fork_that_changes_the_model_changes_the_prompt(tune):
    prompted = played(*CASES["react"])
    model, _ = tune([prompted], "react")
    onward = to_the_end(forks.fork(prompted, 2), model)
    sent = [prompt_text(request_of(onward, n, step.calls[0])) for n, step in enumerate(onward.steps)]
    examples = starter_run().prompts["react"].examples
    assert [examples in text for text in sent] == [True, False]
    assert (onward.answer, onward.outcome) == ("Odense", "unscored")
    other = turns("Finish[Odense]")
    edited = to_the_end(forks.fork(rerun(prompted, model), 1, Edit(field="observation", text="Odense.")), other)
    assert (other.requests[0].examples, edited.outcome) == (examples, "unscored")
    assert to_the_end(forks.fork(edited, 1), turns("Finish[Odense]")).outcome == "right"


def test_a_training_question_is_known_in_every_guise(tune):
    run = made_run(NOBEL, answer="Sanremo", text="Where did Nobel's life end,in 1896-97?")
    shop = played(*CASES["shop"])
    model, _ = tune([run, shop], "react")
    for text in ("where did Nobel’s life end, in 1896–97", "Where did Nobels life endin 189697?"):
        assert was_trained_on(model.spec, Question(text=text))
    assert not was_trained_on(model.spec, Question(text="Where did Nobel's life begin?"))
    capped = re.sub(r"than [\d.]+ dollars", "than 999.00 dollars", shop.question.text)
    assert capped != shop.question.text
    assert was_trained_on(model.spec, Question(text=capped, task="webshop", details={"identity": "on a server"}))
    with pytest.raises(LabError, match="no repair can be scored"):
        plan(run, DiagnosisRequest(model=model.spec))
    sample = to_sample(run.but(trained_on=True, reward=1), "unscored", (), "id", 1)
    assert not sample["target"] and not sample["scores"]
