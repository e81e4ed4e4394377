import pytest

from react_core.analysis.signs import turn_signs
from react_core.common.errors import LabError
from react_core.datasets.catalog import open_dataset
from react_core.envs.registry import open_environment
from react_core.envs.scene import choices_in
from react_core.envs.webshop.own_shop import asin_of, own_shop
from react_core.envs.webshop.products import Goal, Product
from react_core.envs.webshop.reward import judge, type_match
from react_core.envs.webshop.search import stored_length, terms
from react_core.forks import fork
from react_core.loop import start
from react_core.styles.requests import request_of
from react_core.trace import Edit, Question, Setup, ToolCall
from tests.envs.webshop.support import JACKET, NEAR_MISS, SEARCH, WIN, missed, new_run, played
from tests.scripted import SCRIPTED


def test_every_goal_can_be_won_from_the_results_shown_and_has_near_misses():
    products = {product.asin: product for product in own_shop().products}
    assert (len(products), len(open_dataset("webshop"))) == (103, 20)
    for index in range(20):
        run = new_run(index)
        goal = open_environment(run).env.goal
        meant = products[goal.asin]
        clicks = [f"click[{name}]" for name in (goal.asin, *goal.options, "Buy Now")]
        won = played([f"search[{meant.title}]", *clicks], run)
        assert (won.reward, won.outcome, missed(won)) == (1, "right", [])
        assert clicks[0] in won.steps[0].state["choices"]
        rewards = []
        for other in (each for each in products.values() if each.query.startswith(meant.query) and each != meant):
            offered = [option for option in goal.options if any(option in each for each in other.options.values())]
            rewards.append(judge(goal, meant, other, offered)[0])
        assert len(rewards) == 4
        assert 0.5 <= max(rewards) < 1, meant.title


def test_a_near_miss_names_what_it_missed():
    run = played(NEAR_MISS)
    assert (run.reward, run.outcome) == (0.6, "wrong")
    assert missed(run) == [("option", "medium"), ("price", "up to $60.00")]
    assert run.steps[-1].observation == "Your score (min 0.0, max 1.0): 0.6"


def test_an_option_that_only_passes_for_the_wanted_one_is_pointed_out():
    socks = asin_of("Nubbin Merino Wool Lounge Socks")
    lines = ["search[merino wool socks lounge]", *(f"click[{name}]" for name in (socks, "red", "3 pairs", "Buy Now"))]
    run = played(lines, new_run(2))
    assert missed(run) == [("attribute", "moisture wicking")]
    assert run.steps[-1].tool_calls[0].note == "WebShop matches loosely, and takes 3 pairs for 6 pairs."


def product(title="Oak Desk", price=10, **more):
    return Product(asin="A", title=title, prices=(price,), options={}, **more)


@pytest.mark.parametrize(
    ("bought", "chosen", "met"),
    [
        (product(attributes=("wood solid", "easy cleans")), ["dark blue 2", "X-Large"], 5),
        (product(price=20), [], 1),
        (product(price=20.01), [], 0),
        (product(description="Of SOLID WOOD."), ["red"], 2),
        (product(features=("Flat.", "Easy clean top.")), ["navy blue"], 3),
        (product(attributes=("solid steel",)), ["small"], 1),
    ],
)
def test_partial_rewards_follow_the_formula(bought, chosen, met):
    goal = Goal(shop="", asin="A", attributes=("solid wood", "easy clean"), options=("sky blue", "x-large"), cap=20)
    assert judge(goal, product(), bought, chosen)[0] == pytest.approx(met / (2 + 2 + 1))


TEN = "desk lamp shade bulb cord plug base arm clamp switch"


@pytest.mark.parametrize(
    ("meant", "bought", "more", "match"),
    [
        (TEN, "sofa", {"query": "lamps"}, 0),
        (f"{TEN} desk", "desk", {"query": "lamps"}, 0.1),
        (TEN, "desk", {}, 0.5),
        (TEN, "desk lamp", {"categories": ("home", "beds")}, 0.5),
        (TEN, "desk", {"query": "lamps"}, 1),
        (TEN, "desk", {"categories": ("lighting", "home")}, 1),
        (TEN, "desk lamp shade", {}, 1),
        ("12 of the 14", "sofa", {}, 0.5),
    ],
)
def test_the_type_scales_the_reward(meant, bought, more, match):
    meant, bought = product(meant, query="lamps", categories=("home", "lighting")), product(bought, **more)
    assert type_match(bought, meant) == match
    reward, requirements = judge(Goal(shop="", asin="A", attributes=("cordless",)), meant, bought, [])
    assert (reward, requirements[0].met) == (match / 2, match == 1)


def test_text_is_analysed_as_lucene_does():
    assert terms("The Men's running-shoes, 4.25 oz") == ["men", "run", "shoe", "4.25", "oz"]
    assert [stored_length(length) for length in (23, 39, 41, 100)] == [23, 39, 40, 96]


def test_impossible_actions_are_told_from_malformed_ones():
    lines = [SEARCH, SEARCH, "click[Next >]", f"click[{JACKET}]", "click[green]", "click[buy now]", "buy it"]
    run = played(lines)
    assert (run.status, run.reward, run.requirements) == ("limit", 0, ())
    assert turn_signs(run) == {2: ["no effect"], 3: ["no effect"], 5: ["no effect"], 6: ["rejected"], 7: ["rejected"]}
    assert {run.steps[turn - 1].observation for turn in turn_signs(run)} == {"Invalid action!"}
    assert run.steps[5].tool_calls[0].note == "This page words it: click[Buy Now]"
    assert "click[yellow]" in choices_in(run)


@pytest.mark.parametrize("query", ["", "the", "雨衣", "zz/yy' OR 1; -- {x}", "\ud800\x00"])
def test_a_search_that_finds_nothing(query):
    shop = open_environment(new_run())
    assert (
        "(Total results: 0)"
        in shop.act(shop.state_after(()), ToolCall(action=f"search[{query.replace(' OR 1', '')}]")).observation
    )


def test_options_last_while_the_item_is_open():
    opened = [SEARCH, f"click[{JACKET}]", "click[navy]", "click[yellow]", "click[Description]", "click[< Prev]"]
    kept = played([*opened, "click[Buy Now]"])
    assert "color [black][navy][[yellow]]" in kept.steps[5].observation
    assert kept.answer == f"{JACKET} (yellow)"
    notes = {turn: step.tool_calls[0].note for turn, step in enumerate(kept.steps, 1) if step.tool_calls[0].note}
    assert notes == {4: "This takes the place of navy."}
    assert played([*opened, "click[< Prev]", f"click[{JACKET}]", "click[Buy Now]"]).answer == JACKET


def test_forks_go_on_from_the_page_that_they_were_on():
    parent = played(WIN, new_run())
    child = fork(parent, 5, Edit(field="action", text="click[small]"))
    assert (child.reward, child.requirements) == (None, ())
    assert missed(played(["click[Buy Now]"], child)) == [("option", "medium")]
    lied_to = played(WIN[3:], fork(parent, 3, Edit(field="observation", text="Sold out.")))
    assert (lied_to.reward, lied_to.steps[-1].state) == (1, parent.steps[-1].state)


def test_the_model_reads_the_notebooks_notation():
    run = played(WIN)
    request = request_of(run, 2, run.steps[2].calls[0])
    assert request.question.endswith("and price lower than 60.00 dollars \n[Search] \n\n")
    assert request.history.startswith(f"Action: {SEARCH}\nObservation: \n[Back to Search] \nPage 1 (Total results: ")
    assert request.history.endswith(" \n\nAction: think[This one is cheap.]\nObservation: OK.\n\n")
    assert request.examples.endswith("max 1.0): 1.0\n")
    assert "think[" in request.examples
    assert "think" not in new_run(style="act").prompts["act"].model_dump_json()


def test_a_typed_instruction_is_refused():
    with pytest.raises(LabError, match="Choose a goal"):
        start(Question(text="a hat", task="webshop"), Setup(model=SCRIPTED))
