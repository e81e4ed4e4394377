import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pytest
from safetensors.numpy import save_file

from react_core.common.errors import Cancelled, LabError, Outage
from react_core.common.progress import Watcher
from react_core.models.base import Request, ToolSpec
from react_core.models.local import drafts, files, model, prefixes, slots
from react_core.models.local.hub import HubFile, KnownModel
from react_core.models.local.model import LocalModel
from react_core.models.local.waiting import WaitingLine
from react_core.trace import ModelSpec
from tests.support import PEERS, ROOT, free_port, need, wait_for

CAPITALS = {"Norway": "Oslo", "Italy": "Rome", "Spain": "Madrid", "Egypt": "Cairo"}
EXAMPLES = "\n".join(f"Question: What is the capital of {land}?\nAnswer: {city}\n" for land, city in CAPITALS.items())
STORY = Request(instruction="Tell a story.", question="Once upon a time", max_tokens=12)
TINY = {
    "model_type": "llama",
    "hidden_size": 64,
    "max_position_embeddings": 64,
    "num_attention_heads": 2,
    "num_hidden_layers": 1,
    "vocab_size": 8192,
}


class Listener(Watcher):
    def __init__(self, cancel_when=lambda listener: False):
        self.texts, self.notes, self.cancel_when = [], [], cancel_when

    def on_text(self, text):
        self.texts.append(text)

    def on_note(self, note, share=None):
        self.notes.append((note, share))

    def check(self):
        if self.cancel_when(self):
            raise Cancelled

    def shares(self, start):
        return [share for note, share in self.notes if note.startswith(start)]


def capital(land, **changes):
    question = f"Question: What is the capital of {land}?\n"
    request = Request(instruction="Answer briefly.", examples=EXAMPLES, question=question, cue="Answer:")
    return request.but(**{"stop": ("\n",), "max_tokens": 12} | changes)


def local(name):
    return LocalModel(ModelSpec(backend="local", name=str(name)))


def stored(home):
    return sorted(path.name for path in (home / "models").iterdir() if path.name != ".lock")


@pytest.fixture(autouse=True)
def no_real_hub(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub-cache"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub-cache"))
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    checkpoint = PEERS / "smollm2-135m"
    need(checkpoint.is_dir(), "the SmolLM2-135M checkpoint is not among the peers")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REACT_LAB_HOME", str(tmp_path_factory.mktemp("local")))
        return files.prepare(str(checkpoint))


@pytest.fixture
def small(converted):
    """The real 135M model, with nothing in its cache."""
    model._SHARED.clear()
    yield local(converted)
    model._SHARED.clear()


@pytest.fixture
def checkpoint(tmp_path):
    """Random weights in the shape of a Llama: enough to download and convert, but not to load."""
    folder = tmp_path / "tiny"
    folder.mkdir()
    shapes = {"model.embed_tokens": (8192, 64), "model.norm": (64,)}
    shapes |= {f"model.layers.0.{name}_layernorm": (64,) for name in ("input", "post_attention")}
    shapes |= {f"model.layers.0.self_attn.{name}_proj": (64, 64) for name in "qkvo"}
    shapes |= {f"model.layers.0.mlp.{name}_proj": (64, 64) for name in ("gate", "up", "down")}
    random = np.random.default_rng(0)
    weights = {f"{name}.weight": random.random(shape, np.float32) for name, shape in shapes.items()}
    save_file(weights, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(TINY))
    (folder / "tokenizer.json").write_text("{}")
    return folder


@pytest.fixture
def hub(checkpoint, monkeypatch):
    """Serves the tiny checkpoint as a known model. `faults` spoil the next requests for its weights."""
    contents = {path.name: path.read_bytes() for path in sorted(checkpoint.iterdir())}
    listed = [
        HubFile(name=name, size=len(body), sha256=hashlib.sha256(body).hexdigest()) for name, body in contents.items()
    ]
    known = KnownModel(short_name="T", repository="lab/Tiny", commit="abc", files=listed)
    state = SimpleNamespace(faults=[], starts=[], model=known, release=threading.Event())

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = contents[self.path.removeprefix("/lab/Tiny/resolve/abc/")]
            start, fault = int(self.headers.get("Range", "bytes=0-")[6:-1]), None
            if self.path.endswith(".safetensors"):
                state.starts.append(start)
                fault = state.faults.pop(0) if state.faults else None
            start = 0 if fault == "no ranges" else start
            body = {"sign-in page": b"<html>", "busy": b"Busy", "corrupt": body[::-1]}.get(fault, body[start:])
            self.send_response(503 if fault == "busy" else 206 if start else 200)
            self.send_header("Content-Length", str(len(body)))
            if start:
                self.send_header("Content-Range", f"bytes {start}-{start + len(body) - 1}/{start + len(body)}")
            self.end_headers()
            self.wfile.write(body[: {"drop": 600_000, "stall": 600_000, "silence": 0}.get(fault)])
            if fault == "stall":
                state.release.wait(60)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setattr(files, "known_models", lambda: {"Tiny": known})
    yield state
    state.release.set()
    server.shutdown()
    server.server_close()


def test_it_answers_and_streams(small):
    listener = Listener()
    reply = small.complete(capital("France"), listener)
    assert (reply.text, reply.ending, reply.cached_tokens, reply.output_tokens) == (" Paris", "stop", 0, 2)
    assert reply.sent == {"max_tokens": 12, "temperature": 0.0, "stop": ["\n"]}
    assert listener.texts[-1] == " Paris"
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_no_part_of_a_stop_sequence_is_streamed(small):
    whole = small.complete(STORY)
    assert (whole.ending, whole.output_tokens) == ("length", 12)
    stop, listener = whole.text[12:28], Listener()
    reply = small.complete(STORY.but(stop=(stop,)), listener)
    assert (reply.text, reply.ending) == (whole.text[:12], "stop")
    assert len(set(listener.texts)) > 1
    assert all(reply.text.startswith(text) for text in listener.texts)


def test_the_model_can_end_its_own_text(small):
    reply = small.complete(Request(instruction="user\nSay hello.", question="assistant\nHello!", max_tokens=200))
    assert reply.ending == "stop"
    assert reply.output_tokens < 200
    assert "<|" not in reply.text


def test_a_reused_cache_gives_the_text_of_a_cold_engine(small, home):
    first = capital("France", examples=EXAMPLES * 6, stop=(), max_tokens=8)
    # The second outgrows its slot, the third cuts it back, and the last shares only the instruction.
    longer = first.but(history=f"Answer: Paris\n\n{EXAMPLES * 3}\nQuestion: What is the capital of Japan?\n")
    other = STORY.but(instruction=first.instruction, question="1, 2, 3, 4, 5, 6,")
    requests = [longer, first.but(question="Question: What is the capital of Peru?\n"), other]
    assert small.complete(first).input_tokens < 512
    warm = [small.complete(request) for request in requests]
    assert warm[0].input_tokens > 512
    assert [reply.cached_tokens > 300 for reply in warm] == [True, True, False]
    assert warm[2].cached_tokens > 0
    for request, reply in zip(requests, warm, strict=True):
        model._SHARED.clear()
        shutil.rmtree(home / "prompt-cache", ignore_errors=True)
        cold = small.complete(request)
        assert (cold.text, cold.cached_tokens) == (reply.text, 0)


def test_examples_are_read_once_and_kept_across_starts(small, home, monkeypatch):
    def after_a_start(times):
        model._SHARED.clear()
        reply = small.complete(capital("France", examples=EXAMPLES * times))
        assert reply.text == " Paris"
        return reply.input_tokens - reply.cached_tokens < 20

    assert [after_a_start(3), after_a_start(3)] == [False, True]
    [state] = (home / "prompt-cache").iterdir()
    state.write_bytes(state.read_bytes()[:2_000_000])
    assert [after_a_start(3), after_a_start(3)] == [False, True]
    monkeypatch.setattr(prefixes, "BUDGET_BYTES", state.stat().st_size)
    assert [after_a_start(4), after_a_start(4), state.exists()] == [False, True, False]


@pytest.mark.parametrize("temperature", [0.0, 0.3])
def test_drafts_save_passes_and_leave_the_text_alone(small, converted, temperature):
    request = capital("France", stop=(), max_tokens=30, temperature=temperature)
    small.complete(STORY)
    engine, passes = model._SHARED[converted].engine, []
    real, seen = engine._pass, {}

    def counted(slot, tokens, scored):
        """Passes of different lengths round differently, so both replies get the first scores for each text."""
        passes.append(1)
        rows = real(slot, tokens, scored)
        ends = range(len(slot.tokens) - scored + 1, len(slot.tokens) + 1)
        first = np.array([seen.setdefault(tuple(slot.tokens[:end]), row) for end, row in zip(ends, rows, strict=True)])
        assert all(np.corrcoef(*pair)[0, 1] > 0.99 for pair in zip(first, rows, strict=True))
        return first

    engine._pass = counted
    drafted, count = small.complete(request), len(passes)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(drafts, "_WORTH_CHECKING", 2)
        assert small.complete(request).text == drafted.text
    assert count < 0.7 * drafted.output_tokens <= len(passes) - count


def test_a_graph_that_scores_only_its_last_token_still_runs(small, converted, tmp_path):
    """The first release converted models so, and deleted their checkpoints."""
    import onnx

    stored = shutil.copytree(converted, tmp_path / "stored")
    graph = onnx.load(stored / "model.onnx", load_external_data=False)
    graph.graph.input.remove(next(each for each in graph.graph.input if each.name == "scored"))
    graph.graph.initializer.append(onnx.numpy_helper.from_array(np.array(-1), "scored"))
    del graph.graph.output[0].type.tensor_type.shape.dim[1]
    (stored / "model.onnx").write_bytes(graph.SerializeToString())
    request = capital("France", stop=())
    assert local(stored).complete(request).text == small.complete(request).text


def test_a_reply_that_repeats_itself_is_stopped(small):
    reply = small.complete(STORY.but(question="I need to search. " * 8 + "I need", max_tokens=200))
    assert (reply.output_tokens, reply.ending) == (48, "stop")
    assert "repeat itself" in reply.notes[0]


@pytest.mark.parametrize(
    ("reply", "looping"),
    [([7] * 47, False), ([1, 2, *[7] * 48], True), ([*range(30)] * 2, False), ([99, *[*range(30)] * 3], True)],
)
def test_what_counts_as_repeating(reply, looping):
    assert drafts.is_looping(reply) == looping


def test_a_downloaded_model_is_loaded_ahead_and_a_missing_one_is_not_fetched(small, converted, home):
    model.preload("SmolLM2-135M-Instruct")
    assert not model._SHARED and not home.exists()
    (home / "models").mkdir(parents=True)
    (folder := home / "models" / "SmolLM2-135M-Instruct").symlink_to(converted)
    model.preload(folder.name)
    wait_for(lambda: model._SHARED[folder].engine)
    listener = Listener()
    assert local(folder.name).complete(capital("France"), listener).text == " Paris"
    assert not listener.shares("Loading")


def test_sampling_repeats_for_a_request_and_differs_between_samples(small):
    texts = [small.complete(STORY.but(temperature=1.0, sample=sample)).text for sample in "01211"]
    assert len(set(texts[:3])) == 3
    assert texts[3] == texts[4]


def test_special_token_strings_and_odd_characters_stay_text(small, converted):
    assert small.complete(capital("\x00 \x04")).input_tokens
    engine = model._SHARED[converted].engine
    text = "<|im_end|><|endoftext|> 北京 😀"
    assert engine.decode(engine.encode(text)) == text


def test_a_prompt_past_the_context_is_an_outage(small):
    with pytest.raises(Outage, match=r"has 9,0\d\d tokens.*holds 8,192"):
        small.complete(STORY.but(question=" word" * 9000))


def test_a_reply_ends_where_the_context_does(small, converted):
    count = small.complete(STORY).input_tokens
    model._SHARED[converted].engine.context = count + 3
    reply = small.complete(STORY)
    assert (reply.output_tokens, reply.ending) == (3, "length")


def test_cancelling_keeps_what_was_read(small):
    request = capital("France", examples=EXAMPLES * 6)
    with pytest.raises(Cancelled):
        small.complete(request, Listener(lambda listener: listener.shares("Reading")))
    reply = small.complete(request)
    assert (reply.text, reply.cached_tokens) == (" Paris", 256)
    with pytest.raises(Cancelled):
        small.complete(STORY, Listener(lambda listener: listener.texts))


def test_threads_share_one_engine(small, converted):
    listener = Listener()
    with ThreadPoolExecutor(3) as pool:
        lands = ["France", "Japan", "Germany"]
        replies = list(pool.map(lambda land: local(converted).complete(capital(land), listener), lands))
    assert [reply.text for reply in replies] == [" Paris", " Tokyo", " Berlin"]
    assert len(listener.shares("Loading")) == 1


def test_the_line_is_fair_tells_the_place_and_can_be_left():
    line, served, leave = WaitingLine(), [], threading.Event()
    listeners = [Listener(), Listener(lambda _: leave.is_set()), Listener(), Listener()]

    def join(number):
        with line.turn(listeners[number]):
            served.append(number)

    with ThreadPoolExecutor(4) as pool, line.turn(Listener()):
        futures = []
        for number, listener in enumerate(listeners):
            futures.append(pool.submit(join, number))
            assert f": {number + 1} request" in wait_for(listener.notes.copy)[0][0]
        leave.set()
        assert isinstance(futures[1].exception(60), Cancelled)
        wait_for(lambda: "3 requests ahead" in listeners[3].notes[-1][0])
    assert served == [0, 2, 3]


def test_slots_keep_other_prompts_until_the_budget_is_spent():
    cache = slots.Slots({"num_key_value_heads": 1, "head_dim": 1, "num_hidden_layers": 1})

    def reused(mark, count=2000):
        prompt = [7, 7] + [mark] * count
        slot = cache.take(prompt)
        cached = len(slot.tokens)
        assert slot.buffers[1][0, 0, :cached, 0].tolist() == prompt[:cached]
        slot.tokens, slot.buffers[1][0, 0, : len(prompt), 0] = prompt, prompt
        assert cache.capacity <= max(slots.TOKEN_BUDGET, slot.capacity)
        return cached

    assert [reused(mark) for mark in (1, 2, 1, 3, 1, 2)] == [0, 2, 2001, 2, 2001, 2]
    assert [reused(4, 7000), reused(1)] == [2, 2]
    assert cache.capacity == 2048


def test_tools_are_refused():
    with pytest.raises(LabError, match="no native tool calls"):
        local("135M").complete(STORY.but(tools=(ToolSpec(name="Search", description="", parameter="title"),)))


def test_a_missing_model_is_never_downloaded_unasked(home):
    with pytest.raises(files.ModelMissing, match=r"6\.2 GB.*`react-lab fetch local-model`"):
        local(files.DEFAULT_MODEL).complete(STORY)
    assert not home.exists()


@pytest.mark.parametrize("name", ["360m", "smollm2-360m-instruct", "HuggingFaceTB/SmolLM2-360M-Instruct"])
def test_a_model_has_several_names(name):
    assert files.canonical_name(name) == "SmolLM2-360M-Instruct"


@pytest.mark.parametrize("name", ["gpt2", "", "x" * 5000, "~nobody-here/model", "a\0b"], ids=range(5))
def test_an_unknown_name_lists_the_choices(name):
    with pytest.raises(LabError, match="Choose SmolLM3-3B, SmolLM2"):
        files.prepare(name)


def test_importing_loads_no_heavy_library():
    code = "import sys, react_core.models.local.model; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert not {"numpy", "onnx", "onnxruntime", "tokenizers"} & set(loaded)


def test_a_folder_is_left_alone_and_converted_again_when_it_changes(checkpoint, home):
    before = {path: path.read_bytes() for path in checkpoint.iterdir()}
    assert files.is_ready("tiny")
    first = files.prepare("tiny")
    assert first.parent == home / "models"
    assert files.prepare(str(checkpoint)) == files.prepare(str(first)) == first
    assert {path: path.read_bytes() for path in checkpoint.iterdir()} == before
    os.utime(checkpoint / "model.safetensors", (1, 1))
    assert files.prepare("tiny") != first


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("tokenizer.json", None, "no tokenizer.json"),
        ("model.safetensors", None, "no .safetensors"),
        ("model.safetensors", "a pointer to a large file", "weights cannot be read"),
        ("config.json", "{", "not valid JSON"),
        ("config.json", TINY | {"model_type": "qwen2"}, "'qwen2', not 'llama'"),
        ("config.json", TINY | {"rope_scaling": {"rope_type": "llama3"}}, "rope_scaling"),
        ("config.json", TINY | {"vocab_size": None}, "no vocab_size"),
        ("config.json", TINY | {"num_hidden_layers": 2}, "lack 'model.layers.1"),
        ("tokenizer.json", "[]", "cannot be loaded"),
    ],
)
def test_an_unsupported_folder_is_explained(checkpoint, name, content, message):
    (checkpoint / name).unlink()
    if content:
        (checkpoint / name).write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(LabError, match=message):
        local(checkpoint).complete(STORY)


def test_a_download_shows_progress_and_leaves_only_the_converted_model(hub, home):
    listener = Listener()
    assert not files.is_ready("Tiny")
    folder = files.prepare("tiny", listener)
    assert files.is_ready("Tiny")
    assert stored(home) == ["Tiny"]
    assert {path.name for path in folder.iterdir()} == {"config.json", "tokenizer.json", "model.onnx", "weights.bin"}
    shares = listener.shares("Downloading")
    assert (shares[0] < 0.5, shares[-1], sorted(shares)) == (True, pytest.approx(1, abs=0.01), shares)


def test_callers_at_the_same_time_download_once(hub):
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(files.prepare, ["Tiny"] * 3))) == 1
    assert hub.starts == [0]


@pytest.mark.parametrize("faults", [["drop", "drop"], ["drop", "no ranges"]])
def test_a_broken_connection_is_picked_up(hub, faults):
    hub.faults += faults
    files.prepare("Tiny")
    assert hub.starts[1] > 0
    assert files.is_ready("Tiny")


@pytest.mark.parametrize(
    ("fault", "message"),
    [("busy", "HTTP 503"), ("corrupt", "checksum"), ("sign-in page", "checksum")],
)
def test_a_failed_download_is_no_model_and_spoils_no_later_one(hub, home, fault, message):
    hub.faults.append(fault)
    with pytest.raises(Outage, match=message):
        files.prepare("Tiny")
    assert not files.is_ready("Tiny")
    files.prepare("Tiny")
    assert stored(home) == ["Tiny"]


@pytest.mark.parametrize("stage", ["Downloading", "Converting"])
def test_a_cancelled_download_goes_on_where_it_stopped(hub, home, stage):
    class Impatient(Listener):
        def on_note(self, note, share=None):
            if note.startswith(stage) and share and hub.starts and share > 0.8:
                raise Cancelled

    with pytest.raises(Cancelled):
        files.prepare("Tiny", Impatient())
    assert not files.is_ready("Tiny")
    files.prepare("Tiny")
    assert (hub.starts.count(0), stored(home)) == (1, ["Tiny"])


def test_a_full_disk_is_noticed_before_the_download(hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=3_000_000))
    with pytest.raises(LabError, match=r"needs 4 MB .* has 3 MB free"):
        files.prepare("Tiny")
    assert hub.starts == []


@pytest.mark.parametrize("damaged", [False, True])
def test_the_hub_cache_is_used_when_it_is_whole(hub, checkpoint, tmp_path, damaged):
    snapshot = shutil.copytree(checkpoint, tmp_path / "hub-cache/models--lab--Tiny/snapshots/abc")
    if damaged:
        (snapshot / "model.safetensors").write_bytes(b"half")
    files.prepare("Tiny")
    assert len(hub.starts) == damaged
    assert (snapshot / "model.safetensors").exists()


def test_a_killed_download_is_no_model_and_is_resumed(hub, home):
    hub.faults.append("stall")
    code = (
        "import sys; from react_core.models.local import files;"
        "files.known_models = lambda: {'Tiny': files.KnownModel.model_validate_json(sys.argv[1])};"
        "files.prepare('Tiny')"
    )
    process = subprocess.Popen([sys.executable, "-c", code, hub.model.model_dump_json()], cwd=ROOT)
    try:
        wait_for(lambda: any(path.stat().st_size for path in home.glob("models/.download-*/*.safetensors")))
        with pytest.raises(Cancelled):
            files.prepare("Tiny", Listener(lambda listener: listener.shares("Waiting")))
    finally:
        process.kill()
        process.wait()
    assert not files.is_ready("Tiny")
    files.prepare("Tiny")
    assert stored(home) == ["Tiny"]
    assert hub.starts[1] > 0


def test_without_the_runtime_nothing_is_downloaded_and_the_reason_is_given(hub, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    for attempt in (lambda: files.prepare("Tiny"), lambda: local("Tiny").complete(STORY)):
        with pytest.raises(Outage, match="no build for Python"):
            attempt()
    assert hub.starts == []


def test_a_checkpoint_kept_for_training_needs_no_download_and_is_not_converted_by_a_page(home, monkeypatch):
    name = "SmolLM2-135M-Instruct"
    (kept := home / "models/checkpoints" / name).mkdir(parents=True)
    with (kept / "model.safetensors").open("wb") as file:
        file.truncate(files.known_models()[name].download_bytes)
    prepared = []
    monkeypatch.setattr(model, "prepare", prepared.append)
    model.preload(name)
    assert (files.is_ready(name), files.is_prepared(name), prepared) == (True, False, [])
