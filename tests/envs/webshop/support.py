"""Short ways to shop."""

from react_core.datasets.catalog import open_dataset
from react_core.envs.registry import open_environment
from react_core.envs.webshop.own_shop import asin_of
from react_core.envs.webshop.server import ShopServer
from react_core.loop import start
from react_core.trace import Setup
from tests.scripted import SCRIPTED, ScriptedModel, to_the_end

JACKET = asin_of("Fellmere Trail Rain Jacket")
DEAR_JACKET = asin_of("Fellmere Summit Waterproof Rain Jacket, Machine Washable")
SEARCH = "search[waterproof rain jacket]"
WIN = [SEARCH, "think[This one is cheap.]", f"click[{JACKET}]", "click[yellow]", "click[medium]", "click[Buy Now]"]
NEAR_MISS = [SEARCH, f"click[{DEAR_JACKET}]", "click[yellow]", "click[Buy Now]"]


def new_run(index=0, dataset="webshop", **choices):
    return start(open_dataset(dataset).question(index), Setup(model=SCRIPTED, **choices))


def played(lines, run=None):
    run = run or new_run(max_steps=len(lines))
    return to_the_end(run, ScriptedModel(lines), open_environment(run))


def played_on(shop, lines, number=0):
    run = start(ShopServer(shop.url).goal(number), Setup(model=SCRIPTED, max_steps=len(lines)))
    return to_the_end(run, ScriptedModel(lines), open_environment(run, {"server": shop.url}))


def missed(run):
    return [(each.kind, each.text) for each in run.requirements if not each.met]
