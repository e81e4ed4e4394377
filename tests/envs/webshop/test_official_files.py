import json
import re
import shutil

import pytest

from react_core.common.errors import LabError
from react_core.common.progress import SILENT
from react_core.datasets.catalog import open_dataset
from react_core.envs.registry import open_environment
from react_core.envs.webshop.catalogue import stored_catalogue
from react_core.envs.webshop.plugin import NOTATION, as_sent, folder_questions
from react_core.files.problems import Problems
from react_core.loop import start
from react_core.services.lab import open_lab
from react_core.services.transfer.question_sheets import import_questions
from react_core.trace import Setup
from tests.envs.webshop.stand_in import StandInShop
from tests.envs.webshop.support import new_run, played, played_on
from tests.scripted import SCRIPTED

MUG = {
    "asin": "X1",
    "name": "Clay Mug",
    "full_description": "",
    "small_description": "Holds tea.",
    "pricing": "$1,200.50 - $1,300",
    "category": "garden",
    "query": "Mugs ",
    "product_category": "Home › Mugs",
    "customization_options": {"Color": [{"value": "Red/Blue "}, {"value": "Green"}], "Size": None},
}
KNOWN = {"X1": {"attributes": ["hand made"], "instruction": "Find me mugs", "instruction_attributes": ["hand made"]}}


@pytest.fixture
def folder(tmp_path, no_recordings):
    made = tmp_path / "mugs"
    made.mkdir()
    (made / "items_shuffle.json").write_text(json.dumps([MUG, MUG, {"asin": "X2"}, MUG | {"asin": "X3", "pricing": 5}]))
    (made / "items_ins_v2.json").write_text(json.dumps(KNOWN))
    return made


def test_the_real_servers_episodes_give_the_same_pages_results_and_rewards(shared):
    source = shared / "reference/webshop"
    recorded = json.loads((source / "real_server_transcripts.json").read_text(encoding="utf-8"))
    problems = Problems()
    questions = folder_questions(source, problems, SILENT)
    assert (len(recorded), problems.count) == (13, 0)
    shop = StandInShop(questions, stored_catalogue(questions[0].details["goal"]["shop"]))
    for number, (episode, question) in enumerate(zip(recorded, questions, strict=True)):
        opening, *steps = episode["steps"]
        # The server draws its price caps anew at every start.
        cap = re.search(r"lower than (\S+) dollars", opening["observation"])
        details = {"goal": question.details["goal"] | {"cap": float(cap[1])}}
        question = question.but(text=re.sub(r"lower than \S+ dollars", cap[0], question.text), details=details)
        actions = [step["action"] for step in steps]
        shop.redraw(number, float(cap[1]))
        with shop:
            runs = played(actions, start(question, Setup(model=SCRIPTED))), played_on(shop, actions, number)
        for run in runs:
            assert NOTATION.question(run.question).strip() == opening["observation"].strip()
            assert [as_sent(step.observation) for step in run.steps] == [step["observation"] for step in steps]
            assert run.reward == steps[-1]["reward"]


def test_templated_goals_are_expanded_and_bad_products_named(folder):
    found = import_questions(open_lab(), folder).found
    assert found.summary == "Goals: 2 (garden 2)."
    assert [line.split(": ")[1] for line in found.problems.lines()] == [f"The product 'X{n}' is left out" for n in "23"]
    shutil.rmtree(folder)
    question = open_dataset("mugs").search("red")[0]
    assert question.text == "Find me mugs with color: red | blue"
    run = played(["search[mug]", "click[X1]", "click[red | blue]", "click[Buy Now]"], new_run(question.index, "mugs"))
    assert ("Price: $1200.5 to $1300.0" in run.steps[1].observation, run.reward) == (True, 1)


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("items_ins_v2.json", None, "needs both"),
        ("items_ins_v2.json", "{", "not whole JSON"),
        ("items_ins_v2.json", "[]", "ASINs for keys"),
        ("items_ins_v2.json", '{"X1": 3}', "No goal"),
        ("items_shuffle.json", "[]", "No goal"),
        ("items_shuffle.json", json.dumps([MUG | {"name": None}]), "stands for its title"),
        ("items_shuffle_1000.json", "[]", "Keep one shop"),
        ("items_human_ins.json", '{"Y": []}', "No goal"),
    ],
)
def test_a_bad_folder_leaves_nothing_behind(folder, home, file, content, cause):
    (folder / file).write_text(content) if content else (folder / file).unlink()
    with pytest.raises(LabError, match=cause):
        import_questions(open_lab(), folder)
    assert not [*home.glob("webshop/*"), *home.glob("datasets/mugs*")]


def test_a_lost_shop_says_how_to_get_it_back(folder, home):
    import_questions(open_lab(), folder)
    shutil.rmtree(home / "webshop")
    with pytest.raises(LabError, match="import questions FOLDER"):
        open_environment(new_run(0, "mugs"))
    import_questions(open_lab(), folder)
    assert played(["search[mug]", "click[X1]", "click[Buy Now]"], new_run(0, "mugs")).reward == pytest.approx(2 / 3)
