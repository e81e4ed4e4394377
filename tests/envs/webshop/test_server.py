from itertools import repeat

import pytest

from react_core.cli.main import _dispatch
from react_core.common.errors import LabError, NotAllowed, ShopOutage, StaleGoal
from react_core.common.progress import SILENT
from react_core.envs.registry import open_environment
from react_core.envs.webshop import server as client
from react_core.envs.webshop.catalogue import write_catalogue
from react_core.envs.webshop.products import Goal, Product
from react_core.envs.webshop.server import ShopServer
from react_core.forks import fork
from react_core.records.filters import RunFilter
from react_core.services.batches import experiments
from react_core.services.diagnosis.diagnosing import TrialRunner
from react_core.services.lab import Lab, open_lab
from react_core.services.reports.comparing import compare, side_names, sides_of
from react_core.services.runs import stepping
from react_core.services.runs.settings import environment_in
from react_core.services.runs.shop_server import server_goal, set_shop
from react_core.store.runs import load_run
from react_core.trace import Edit, Setup, ToolCall
from tests.envs.webshop.stand_in import StandInShop, heading
from tests.envs.webshop.support import JACKET, NEAR_MISS, SEARCH, WIN, missed, new_run, played, played_on
from tests.envs.webshop.test_logs_and_results import stored
from tests.scripted import SCRIPTED, ScriptedModel, to_the_end
from tests.stub_server import StubServer, prompt_of


@pytest.fixture
def shop():
    with StandInShop() as shop:
        yield shop


@pytest.fixture
def lab(no_recordings):
    return open_lab("ada")


def test_every_page_reads_as_in_our_shop_and_the_reward_is_the_servers(shop):
    buttons = ["Next >", JACKET, "navy", "Description", "x", "< Prev", "Reviews", "< Prev", "< Prev", "Back to Search"]
    lines = [SEARCH, *(f"click[{name}]" for name in buttons), *NEAR_MISS]
    theirs, ours = played_on(shop, lines), played(lines)
    assert [step.tool_calls for step in theirs.steps] == [step.tool_calls for step in ours.steps]
    assert [step.state["choices"] for step in theirs.steps] == [step.state["choices"] for step in ours.steps]
    assert (theirs.reward, theirs.answer) == (0.6, ours.answer)
    assert missed(theirs) == [("option", "yellow, medium (1/2)"), ("price", "up to $60.00")]
    shop.receipts = False
    bare = played_on(shop, NEAR_MISS)
    assert (bare.reward, bare.requirements) == (0.6, ())


def test_queries_and_options_arrive_as_text():
    odd = 'a/b #1? 50%2F "men\'s" \\ <b>&amp; 红色'
    mug = Product(asin="X1", title=f"Mug {odd}", prices=(5,), options={"w/h": (odd,)})
    question = Goal(shop="", asin="X1", attributes=("mug",), options=(odd,), cap=10).question(odd, "")
    with StandInShop([question], write_catalogue("odd", [mug])) as shop:
        run = played_on(shop, [f"search[{odd}]", "click[X1]", f"click[{odd}]", "click[Buy Now]"])
        assert (run.question.text, run.reward, shop.purchases[0][2]) == (question.text, 1, {"w/h": odd})
        env = open_environment(run, {"server": shop.url})
        queries = ["", ".", "..", "/", "../done", "[1", "a\nb\0", "#?% 红", "<r>", "\ud800"]
        for query in queries:
            env.act(env.state_after(()), ToolCall.of("search", query))
        assert shop.queries == [odd, *queries[:-2], "<r> ", "?"]


def test_forks_buy_apart_and_outlive_a_restart_but_not_a_new_price_cap(shop):
    parent = played_on(shop, WIN)
    env = open_environment(parent, {"server": shop.url})
    shop.stop()
    shop.start()
    child = to_the_end(fork(parent, 5, Edit(field="action", text="click[small]")), ScriptedModel(WIN[-1:]), env)
    again = to_the_end(fork(parent, 6), ScriptedModel(WIN[-1:]), env)
    assert (parent.reward, child.reward, again.reward) == (1, 0.8, 1)
    assert len({session for session, *_ in shop.purchases}) == 3
    shop.redraw(0, 10)
    with pytest.raises(StaleGoal, match=r"now reads .* 10\.00 dollars"):
        to_the_end(fork(parent, 6), ScriptedModel(WIN[-1:]), env)
    assert len(shop.purchases) == 3


def test_a_stored_run_goes_on_only_at_the_labs_address(lab, shop):
    guest = Lab(lab.db, "bo", "participant")
    run = stepping.begin(lab, ShopServer(shop.url).goal(0), Setup(model=SCRIPTED))
    shop.paths.clear()
    with pytest.raises(LabError, match="No WebShop server is chosen"):
        environment_in(lab, run)
    with pytest.raises(NotAllowed):
        environment_in(guest, run, shop.url)
    with StandInShop() as chosen:
        set_shop(lab, f" {chosen.url}/ ")
        model, env = ScriptedModel([*NEAR_MISS[:2], *NEAR_MISS[1:]]), environment_in(lab, run)
        run = stepping.take_turn(lab, run, model, env)
        chosen.stop()
        with pytest.raises(ShopOutage, match="Cannot reach"):
            stepping.take_turn(lab, run, model, env)
        with pytest.raises(ShopOutage, match=r"^The WebShop server is not answering"):
            server_goal(guest, 0)
        run = load_run(lab.db, run.id)
        assert (run.status, run.outcome, len(run.steps)) == ("paused", "open", 1)
        chosen.start()
        run = to_the_end(run, model, env)
        assert (run.reward, len(chosen.purchases)) == (0.6, 1)
        trial = TrialRunner(lab, SILENT, model, 1).open_environment(run)
        assert trial.act(run.steps[-2].state, ToolCall(action=WIN[-1])).reward == 0.6
        assert played(WIN, new_run()).question.key != run.question.key
    assert shop.paths == []


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ((200, ["<h1>Welcome</h1>"]), "not a WebShop page"),
        ((200, ["<![x", "<a>" * 500, "&#" + "9" * 5000]), "not a WebShop page"),
        ((200, [heading("long " * 500)]), "not a WebShop page"),
        ((302, []), "HTTP 302"),
        ((200, repeat("x" * 100_000)), "far too long"),
        ((500, []), r"sent an error \(HTTP 500"),
        ((503, []), r"sent an error \(HTTP 503"),
    ],
)
def test_what_is_no_shop_is_an_outage(shop, fault, cause):
    shop.http.fault = fault
    with pytest.raises(ShopOutage, match=cause):
        ShopServer(shop.url).goal(1)
    assert ["elsewhere"] not in shop.paths


def test_an_endless_reply_and_a_purchase_with_no_score_are_outages(shop, monkeypatch):
    parent = played_on(shop, WIN)
    env = open_environment(parent, {"server": shop.url})
    for score in ("", "nan", "7", "'1'"):
        shop.http.fault = 200, [heading(parent.question.text), f'<h3 id="reward"><pre>{score}</pre></h3>']
        with pytest.raises(ShopOutage, match="not a WebShop page"):
            env.act(parent.steps[-2].state, ToolCall(action=WIN[-1]))
    shop.http.fault = 200, repeat(" ")
    monkeypatch.setattr(client, "PAGE_SECONDS", 0.05)
    with pytest.raises(ShopOutage, match="took too long"):
        ShopServer(shop.url).goal(0)


def test_the_command_refuses_bad_choices(lab, shop):
    for arguments, cause in [
        (["--shop", "localhost:3000"], "not a WebShop server's address"),
        (["--shop", shop.url.replace("//", "//me:secret@")], "no login"),
        (["--shop", f"{shop.url}/abc"], "HTTP 404"),
        (["--shop", shop.url, "--idx", "40"], "no goal 40. Choose one from 0 to 2"),
        (["--shop", shop.url, "--idx", "-1"], "no goal -1. Choose one from 0 to 2"),
        (["--shop", shop.url, "--dataset", "starter"], "its own goals"),
        (["--shop", shop.url, "--question", "a hat"], "its own goals"),
        (["--shop", shop.url, "--seed", "1"], "in order"),
        (["--dataset", "webshop-server"], "--shop URL"),
    ]:
        with pytest.raises(LabError, match=cause):
            _dispatch(["run", *arguments])
    assert experiments.experiment_names(lab) == []


def test_a_batch_resumes_with_its_server_and_counts_each_goal_once(lab, shop, capsys):
    crashes = [("act", 1, 1)]

    def shopper(body):
        own = prompt_of(body).rpartition("Instruction:")[2]
        number = next(n for n, (text, _) in enumerate(shop.goals) if text[:40] in own)
        turn = own.count("Observation:")
        if crashes == [("react" if "think[...]" in prompt_of(body) else "act", number, turn)]:
            crashes.clear()
            shop.stop()
        return NEAR_MISS[turn]

    with StubServer(shopper) as model, StandInShop() as other:
        command = ["run", "--dataset", "webshop", "--base-url", model.base_url(), "--model", "stub", "--quiet"]
        command += ["--concurrency", "1", "--name", "b"]
        with pytest.raises(LabError, match=r"Cannot reach .* To resume"):
            _dispatch([*command, "--shop", shop.url, "--n", "9", "--style", "act,react"])
        assert "has only 3 questions" in capsys.readouterr().err
        assert [run.status for run in stored(lab, "b")] == ["finished", "paused"]
        for number in (0, 1):
            shop.redraw(number, 990)
        shop.start()
        set_shop(lab, other.url)
        for _ in range(2):
            experiments.work_on(lab, SILENT, "b")
        assert other.paths == []
        ended = [(run.question.index, run.reward) for run in stored(lab, "b") if run.done]
        assert ([index for index, _ in ended], ended[0][1], ended[3][1]) == ([0, 1, 2] * 2, 0.6, 0.8)
        assert (experiments.progress_of(lab, "b").complete, experiments.progress_of(lab, "b").paused) == (True, 1)
        _dispatch([*command, "--idx", "0", "--style", "act"])
        assert "Batch b: 0/1 right, mean reward 0.600" in capsys.readouterr().out
        _dispatch([*command, "--idx", "0", "--style", "act", "--shop", other.url])
    sides = list(sides_of(lab, RunFilter(batch=["b"])))
    assert {"Act", f"Act (shop at {shop.url})", f"Act (shop at {other.url})"} < set(side_names(sides).values())
    pairs = compare(lab, sides)
    assert {side.dataset for pair in pairs for side in pair.sides} == {"webshop-server"}
    assert sorted(pair.result.questions for pair in pairs) == [1, 1, 3]
