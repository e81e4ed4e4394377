"""`react-lab run`: its options, and the plan that they come to."""

from pathlib import Path
from typing import Annotated

from typer import Option

from react_core.cli.model_options import Backend, BaseUrl
from react_core.common.errors import LabError
from react_core.styles.catalog import STYLES
from react_core.tasks.catalog import SERVER_DATASET

DEFAULT_DATASET = "starter"
DEFAULT_COUNT = 5
DEFAULT_SEED = 233
ToolFiles = Annotated[
    list[Path] | None, Option("--tools", metavar="FILE", help="A Python file whose functions become tools.")
]


def load_tools(files: list[Path] | None) -> None:
    if files:
        from react_core.envs.toolbox.own_tools import use_tools

        use_tools(*files)


def _check_choice(n: int | None, idx: int | None, question: str | None, answer: str | None) -> None:
    if sum(each is not None for each in (n, idx, question)) > 1:
        raise LabError("--n, --idx and --question each choose the questions. Give only one of them.")
    if answer is not None and question is None:
        raise LabError("--answer is the gold answer to a question of your own. Add --question, or leave it out.")


def _asks_for_server(dataset: str | None, shop: str | None, question: str | None, seed: int) -> bool:
    if shop is None and dataset != SERVER_DATASET:
        return False
    if dataset not in (None, "webshop", SERVER_DATASET) or question is not None:
        raise LabError("A WebShop server sets its own goals. Use --dataset webshop, and choose them with --n or --idx.")
    if seed != DEFAULT_SEED:
        raise LabError("A WebShop server's goals are taken in order, as in the paper. Leave out --seed.")
    return True


def run(
    dataset: Annotated[
        str | None, Option(metavar="NAME", help=f"Where the questions come from. Default: {DEFAULT_DATASET}.")
    ] = None,
    style: Annotated[
        list[str] | None,
        Option(metavar="NAME", help=f"One or more of: {', '.join(STYLES)}. Default: react, or a tuned model's own."),
    ] = None,
    preset: Annotated[
        str | None, Option(metavar="NAME", help="A ready-made experiment, such as table-1, in place of --style.")
    ] = None,
    backend: Backend = None,
    model: Annotated[list[str] | None, Option(metavar="NAME", help="One or more. Default: the back end's own.")] = None,
    base_url: BaseUrl = None,
    n: Annotated[
        int | None, Option("--n", min=1, help=f"How many questions to draw. Default: {DEFAULT_COUNT}.")
    ] = None,
    idx: Annotated[int | None, Option(help="One question, by its number from 0.")] = None,
    question: Annotated[str | None, Option(metavar="TEXT", help="A question of your own.")] = None,
    answer: Annotated[str | None, Option(metavar="TEXT", help="The gold answer to --question.")] = None,
    seed: Annotated[int, Option(help="Seeds the draw. The default is the paper's.")] = DEFAULT_SEED,
    max_steps: Annotated[int | None, Option(help="The most turns in a run. Default: the paper's limit.")] = None,
    wiki: Annotated[
        str | None,
        Option(metavar="WIKI", help="offline, live, your own, a language code or an API URL. Default: the dataset's."),
    ] = None,
    shop: Annotated[
        str | None, Option(metavar="URL", help="A running WebShop server, in place of the built-in shop.")
    ] = None,
    prompt: Annotated[str, Option(metavar="NAME", help="A built-in prompt, or one saved in the app.")] = "default",
    tools: ToolFiles = None,
    without: Annotated[
        list[str] | None, Option(metavar="TOOL", help="Switches off your tool, or the toolbox's.")
    ] = None,
    samples: Annotated[int, Option(help="How many answers CoT-SC draws.")] = 21,
    repeats: Annotated[int, Option(help="How many times each run is made, with replies of its own.")] = 1,
    max_calls: Annotated[int | None, Option(help="Caps the batch's paid calls, also after a resume.")] = None,
    max_cost: Annotated[float | None, Option(metavar="DOLLARS", help="Caps the batch's cost likewise.")] = None,
    only_estimate: Annotated[bool, Option("--estimate", help="Print the calls, time and cost. Run nothing.")] = False,
    concurrency: Annotated[int | None, Option(help="Runs at a time. Default: 4, or 1 for the local model.")] = None,
    name: Annotated[str | None, Option(metavar="BATCH", help="Names the batch. The same name resumes it.")] = None,
    fresh: Annotated[bool, Option("--fresh", help="Ask the model even for a recorded or cached reply.")] = False,
    quiet: Annotated[bool, Option("--quiet", help="Print the score and no traces.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print one run a line, as `export runs` does.")] = False,
) -> None:
    """Run a model on questions, and print the traces and the score."""
    _check_choice(n, idx, question, answer)
    if preset is not None and style:
        raise LabError("--preset and --style each choose the styles. Give only one of them.")

    from react_core.cli.batch import carry_out, show_estimate
    from react_core.cli.terminal import tell
    from react_core.datasets.catalog import open_dataset
    from react_core.envs.webshop.server import ShopServer, require_address
    from react_core.models.registry import choose_model
    from react_core.services.batches.caps import Cap
    from react_core.services.batches.plans import Plan, check_plan, claim_name, usual_concurrency
    from react_core.services.batches.presets import PresetArm, preset_named, setups_of, usual_styles
    from react_core.services.lab import open_lab
    from react_core.services.runs.shop_server import chosen_shop
    from react_core.trace import Question, Setup

    specs = [choose_model(backend, each, base_url) for each in model or [""]]
    styles = [part.strip() for each in style or usual_styles(specs) for part in each.split(",")]
    arms = [PresetArm(style=each) for each in styles] if preset is None else preset_named(preset).arms
    on_server = _asks_for_server(dataset, shop, question, seed)
    source = None if on_server else open_dataset(DEFAULT_DATASET if dataset is None else dataset)
    load_tools(tools)
    off = tuple(sorted({part.strip() for each in without or () for part in each.split(",")}))
    common = Setup(model=specs[0], prompt=prompt, wiki=wiki, max_steps=max_steps, samples=samples, without=off)
    limits = {"calls": max_calls, "dollars": max_cost}
    plan = Plan(
        name="unnamed",
        dataset=SERVER_DATASET if source is None else source.name,
        setups=setups_of(arms, specs, common),
        concurrency=usual_concurrency(specs) if concurrency is None else concurrency,
        fresh=fresh,
        repeats=repeats,
        cap=Cap().but(**{name: limit for name, limit in limits.items() if limit is not None}),
        preset=preset,
    )
    if source is None:
        server = ShopServer(require_address(chosen_shop(open_lab()) if shop is None else shop))
        indices = range(server.goals_up_to(n or DEFAULT_COUNT)) if idx is None else (idx,)
        plan = plan.but(shop=server.address, indices=tuple(indices))
    elif question is not None:
        own = Question(text=question.strip(), gold=(answer or "").strip() or None, task=source.task, typed=True)
        plan = plan.but(dataset=dataset or own.dataset, typed=(own.but(dataset=dataset or own.dataset),))
    else:
        plan = plan.but(indices=tuple(source.sample(n or DEFAULT_COUNT, seed)) if idx is None else (idx,))

    lab = open_lab()
    check_plan(lab, plan if name is None else plan.but(name=name))
    asked, plan = len(plan.indices), plan.without_trained()
    if trained := asked - len(plan.indices):
        tell(f"Left out, questions that a model was fine-tuned on: {trained:,}")
    if only_estimate:
        show_estimate(lab, plan, as_json=as_json)
        return
    plan = plan.but(name=claim_name(lab, plan) if name is None else " ".join(name.split()))
    if n is not None and n > asked:
        tell(f"{plan.dataset} has only {asked:,} questions, so all of them are taken.")
    carry_out(lab, plan, quiet=quiet, as_json=as_json)
