"""Chooses what an experiment runs, shows what it will take, and starts it."""

import streamlit as st

from pages.components.address import choice, choices, number, number_in_address, set_address
from pages.components.downloads import offer_pack
from pages.components.links import STEP
from pages.components.model_picker import model_picker
from pages.components.session import literal, reported
from pages.components.shop_picker import NoGoal, dataset_titles, shop_box
from pages.experiments.spending import cap_fields, show_estimate
from react_core.common.errors import Outage
from react_core.common.language import _, pgettext
from react_core.datasets.catalog import datasets, open_dataset
from react_core.datasets.dataset import PAPER_SEED
from react_core.envs.webshop.server import MOST_GOALS, ShopServer
from react_core.files.packs import is_fetched
from react_core.loop import MOST_SAMPLES
from react_core.models.keys import lacks_key
from react_core.services.batches import experiments
from react_core.services.batches.plans import MOST_AT_ONCE, MOST_REPEATS, Plan, check_plan, usual_concurrency
from react_core.services.batches.presets import PresetArm, arm_title, presets, setups_of
from react_core.services.lab import LONGEST_NAME, Lab
from react_core.services.runs.saved_prompts import prompt_names
from react_core.services.runs.settings import chosen_wiki
from react_core.services.runs.shop_server import chosen_shop
from react_core.styles.catalog import style_named, style_title
from react_core.tasks.catalog import SERVER_DATASET, task_named
from react_core.trace import ModelSpec, Setup

_OWN = "own"
_MOST_MODELS = 5  # A base, and a tuned model for each of four styles.


def _arms(lab: Lab, task: str) -> tuple[str | None, list[PresetArm]]:
    """The preset, if one is chosen, and its arms."""
    styles, prompts = task_named(task).styles, prompt_names(lab, task)
    fitting = {
        name: preset
        for name, preset in presets().items()
        if preset.suits(task)
        if all(arm.style in styles and (arm.prompt or "default") in prompts for arm in preset.arms)
    }
    titles = {name: f"**{_(preset.title)}**" for name, preset in fitting.items()}
    titles[_OWN] = f"**{pgettext('experiment', 'Your own')}**"
    captions = [*(literal(_(preset.tests)) for preset in fitting.values()), _("Any styles, each with any prompts.")]
    name = choice(_("What to test"), "preset", titles, widget=st.radio, captions=captions, label_visibility="collapsed")
    if name != _OWN:
        return name, list(fitting[name].arms)
    chosen = choices(_("Styles"), "styles", {style: style_title(style) for style in styles}, placeholder="ReAct")
    variants = choices(_("Prompts"), "prompts", {each: each for each in prompts}, placeholder="default")
    return None, [
        PresetArm(style=style, prompt=each) for style in chosen or ["react"] for each in variants or ["default"]
    ]


def _links_to_step(dataset: str, setups: tuple[Setup, ...]) -> None:
    st.caption(_("Watch one first, on the Step page:"))
    with st.container(horizontal=True, gap="xsmall"):
        for setup in (each for each in setups if each.model == setups[0].model):
            label = literal(arm_title(setup.style, setup.variant))
            STEP.link(
                label,
                {"dataset": dataset, "style": setup.style, "prompt": setup.prompt, "turns": setup.max_steps},
                icon="play_arrow",
            )


def _models(lab: Lab) -> list[ModelSpec]:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width=130):
            count = number(pgettext("count", "Models"), "models", 1, _MOST_MODELS)
        models = [model_picker(lab, f"experiment-{n}" if n else "") for n in range(count)]
    if len(set(models)) < count:
        st.caption(_("A model that is chosen twice is run once. Click one to change it."))
    return models


def _drawn(name: str) -> list[int]:
    dataset = open_dataset(name)
    size = number(pgettext("count", "Questions"), "n", 20, len(dataset))
    return dataset.sample(size, number(_("Seed of the draw"), "seed", PAPER_SEED, 999_999_999))


def _first_goals(shop: str) -> list[int]:
    """In order, as in the authors' notebook. The box ends at the server's last goal, once that has been reached."""
    wanted = max(number_in_address("n", 20), 1)
    found = ShopServer(shop).goals_up_to(wanted + 1)
    return list(range(number(_("Goals, from the first"), "n", 20, found if found <= wanted else MOST_GOALS)))


def _plan(lab: Lab, dataset: str, shop: str | None, preset: str | None, arms: list[PresetArm]) -> Plan:
    with st.container(horizontal=True):
        indices = _first_goals(shop) if shop else _drawn(dataset)
        repeats = number(pgettext("count", "Repeats"), "repeats", 1, MOST_REPEATS)
        models_here = st.empty()
        voting = any("cot-sc" in style_named(arm.style).phases for arm in arms)
        samples = {"samples": number(_("CoT-SC samples"), "samples", 21, MOST_SAMPLES)} if voting else {}
    models = _models(lab)
    with models_here:
        concurrency = number(_("Runs at a time"), "concurrency", usual_concurrency(models), MOST_AT_ONCE)
    fresh = st.checkbox(_("Ask the local model again, even where a reply is recorded or cached"))
    return Plan(
        name="unnamed",
        dataset=dataset,
        shop=shop,
        indices=tuple(indices),
        setups=setups_of(arms, models, Setup(model=models[0], wiki=chosen_wiki(lab).wiki).but(**samples)),
        concurrency=concurrency,
        fresh=fresh,
        repeats=repeats,
        preset=preset,
    )


def _start(lab: Lab, plan: Plan) -> None:
    taken = experiments.experiment_names(lab)
    usual = next(name for n in range(1, len(taken) + 2) if (name := f"{plan.stem[:70]}-{n}") not in taken)
    keyless = [each.model for each in plan.setups if lacks_key(each.model)]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        cap = cap_fields(plan.cap, "new")
        name = st.text_input(_("Name"), placeholder=usual, max_chars=LONGEST_NAME)
        clicked = st.button(
            pgettext("verb", "Start"), type="primary", icon=":material/play_arrow:", disabled=bool(keyless)
        )
    if keyless:
        st.warning(
            literal(_("There is no key for {name}. Click the model above, and paste one.", name=keyless[0].name))
        )
    if clicked:
        set_address(batch=experiments.start(lab, plan.but(name=name.strip(), cap=cap)))
        st.rerun()


def set_up(lab: Lab) -> None:
    infos = {info.name: info for info in datasets()}
    left, right = st.columns([5, 7], gap="large")
    with right:
        st.subheader(_("Questions and models"), anchor=False)
        dataset = choice(_("Dataset"), "dataset", dataset_titles(infos.values()))
        on_server = dataset == SERVER_DATASET
        info, shop = (infos["webshop"], chosen_shop(lab)) if on_server else (infos[dataset], None)
        if on_server:
            shop_box(lab, labelled=True)
    with left:
        st.subheader(_("What to test"), anchor=False)
        preset, arms = _arms(lab, info.task)
    with right, reported():
        if not info.ready:
            offer_pack(lab, info.pack or "")
            return
        if on_server and not shop:
            NoGoal().show(lab)
            return
        try:
            plan = _plan(lab, dataset, shop, preset, arms)
        except Outage as outage:
            NoGoal(outage).show(lab)
            return
        if any(arm.prompt == "paper" for arm in arms) and not is_fetched("paper-prompts"):
            offer_pack(lab, "paper-prompts")
            return
        check_plan(lab, plan)
        asked, plan = len(plan.indices), plan.without_trained()
        if trained := asked - len(plan.indices):
            st.caption(_("Left out, questions that a model was fine-tuned on: {count:,}", count=trained))
        with left:
            _links_to_step(dataset, plan.setups)
        show_estimate(lab, plan)
        _start(lab, plan)
