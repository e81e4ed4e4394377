"""What a plan is likely to take, from the length of its prompts and from the runs that the lab already has.

A hybrid is assumed to need both of its styles.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from react_core.common.counts import count_of
from react_core.common.language import N_, _
from react_core.envs.wiki.api import requests_a_minute
from react_core.envs.wiki.limits import allowance, limiter_for
from react_core.envs.wiki.live import api_url
from react_core.loop import turn_limit
from react_core.services.batches.plans import Plan
from react_core.services.batches.prices import dollars, price_of
from react_core.services.lab import Lab
from react_core.services.runs.stepping import new_run
from react_core.store.usage import Usage, recent_usage
from react_core.styles.catalog import CLOSED_BOOK
from react_core.trace import ModelSpec, Prompt, Run

CHARACTERS_A_TOKEN = 3.6
_OBSERVATION_TOKENS = 100
# Used only where the lab has no run to go by.
_REPLY_TOKENS = 50
_HOSTED_SECONDS, _LOCAL_SECONDS = 1.5, 8.0
# For each turn but the last. A Lookup makes none, and a Search that misses makes two. Counted in 3,093 such turns of
# published ReAct runs on HotpotQA.
_WIKI_REQUESTS_A_TURN = 1.3


def duration(seconds: float) -> str:
    if seconds < 90:
        return _("{seconds:.0f} s", seconds=max(seconds, 1))
    if seconds < 5400:
        return _("{minutes:.0f} min", minutes=seconds / 60)
    return _("{hours:,.1f} h", hours=seconds / 3600)


@dataclass(frozen=True)
class CostEstimate:
    runs: int
    calls: int
    most_calls: int
    """If every run took every turn, and every reply had to be asked for twice."""
    input_tokens: int
    output_tokens: int
    seconds: float
    cost: float | None
    """None when any model's price is unknown."""
    untimed: tuple[str, ...]
    """The models whose speed is a guess."""
    wiki_requests: int
    """To Wikimedia's sites, which limit them."""
    wiki_is_slower: bool
    """Whether that limit sets the time, and not the models."""

    @property
    def wiki_note(self) -> str:
        limit = allowance(requests_a_minute())
        note = " " + _(
            "About {wiki_requests:,} requests to the wiki set the time: {limit}",
            wiki_requests=self.wiki_requests,
            limit=limit,
        )
        return note if self.wiki_is_slower else ""

    @property
    def time(self) -> str:
        return duration(self.seconds)

    def __str__(self) -> str:  # not translated: for the terminal
        return (
            f"Estimate for {count_of(self.runs, 'run')}: {self.calls:,} calls (at most "
            f"{self.most_calls:,}), {self.input_tokens:,} tokens in and {self.output_tokens:,} out, {self.time}, "
            f"cost {dollars(self.cost)}.{self.wiki_note}"
        )


@dataclass(frozen=True, order=True)
class _PhaseUsage:
    """One phase of one run."""

    most_calls: int
    calls: float
    input_tokens: float
    output_tokens: float
    wiki_requests: float


def _ratio(usage: Sequence[Usage], above: str, below: str) -> float | None:
    total = sum(getattr(each, below) for each in usage)
    return sum(getattr(each, above) for each in usage) / total if total else None


def _is_rate_limited(wiki: str | None) -> bool:
    return wiki is not None and wiki != "offline" and limiter_for(api_url(wiki)).metered


def _share(run: Run, phase: str, usage: Sequence[Usage]) -> _PhaseUsage:
    style = {"cot-sc": "cot", "react-tools": "react"}.get(phase, phase)
    alike = [each for each in usage if (each.task, each.style) == (run.question.task, style)]
    alike = [each for each in alike if each.model == run.setup.model.title] or alike
    written = _ratio(alike, "output_tokens", "calls") or _REPLY_TOKENS
    prompt = run.prompts[phase]
    read = len(prompt.instruction + prompt.examples + run.question.text) / CHARACTERS_A_TOKEN
    if phase in CLOSED_BOOK:
        calls: float = run.setup.samples if phase == "cot-sc" else 1
        most = run.setup.samples if phase == "cot-sc" else 2
    else:
        limit = turn_limit(run)
        calls = min(_ratio(alike, "calls", "runs") or (limit + 1) / 2, limit)
        most = limit if phase == "react-tools" else 2 * limit
        read += (calls - 1) / 2 * (written + _OBSERVATION_TOKENS)
    limited = phase not in CLOSED_BOOK and _is_rate_limited(run.setup.wiki)
    return _PhaseUsage(most, calls, calls * read, calls * written, limited * (calls - 1) * _WIKI_REQUESTS_A_TURN)


def estimate(lab: Lab, plan: Plan) -> CostEstimate:
    """For a plan that `check_plan` has passed. It takes nothing off for replies that the cache already holds."""
    lab.require_owner(N_("run a batch"))
    question, usage = next(plan.questions()), recent_usage(lab.db)
    # A hybrid or a shorter run sends the same requests as the plain style, and they are paid for once.
    shares: dict[tuple[ModelSpec, str, Prompt], _PhaseUsage] = {}
    for setup in plan.setups:
        run = new_run(lab, question, setup)
        for phase, prompt in run.prompts.items():
            share, key = _share(run, phase, usage), (setup.model, phase, prompt)
            shares[key] = max(share, shares.get(key, share))
    times, seconds = plan.runs_per_setup, 0.0
    costs: list[float | None] = []
    untimed = []
    for (model, _phase, _prompt), share in shares.items():
        is_local, price = model.backend == "local", price_of(lab, model)
        speed = _ratio([each for each in usage if each.model == model.title], "seconds", "calls")
        untimed += [] if speed else [model.title]
        at_once = 1 if is_local else min(plan.concurrency, plan.size)
        seconds += times * share.calls * (speed or (_LOCAL_SECONDS if is_local else _HOSTED_SECONDS)) / at_once
        costs.append(None if price is None else times * price.cost(share.input_tokens, share.output_tokens))

    def total(name: str) -> int:
        return round(times * sum(float(getattr(share, name)) for share in shares.values()))

    cost = None if None in costs else sum(each or 0 for each in costs)
    counts = map(total, ("calls", "most_calls", "input_tokens", "output_tokens", "wiki_requests"))
    calls, most, read, written, asked = counts
    # The first minute's allowance is there at once, and the models work while the next builds up.
    held = 60 * (asked / requests_a_minute() - 1)
    guessed = tuple(dict.fromkeys(untimed))
    return CostEstimate(plan.size, calls, most, read, written, max(seconds, held), cost, guessed, asked, held > seconds)
