"""The near-miss rule beside plain containment, on HotpotQA answers that are no exact match.

The rule was tuned on half of the questions. These 300 answers are from the other half, and were model-labelled
without seeing what it makes of them. Four of its misses on them have since been mended, so they now flatter it a
little. `REACT_LAB_SHARED` names the folder that holds the runs.
"""

import os
from collections.abc import Callable
from pathlib import Path

from react_core.analysis.near_miss import near_miss
from react_core.importers.detect import read_traces
from react_core.scoring.scorers import normalise
from react_core.trace import stable_id

_FILES = ("mirror/Jiuzhouh/**/HotpotQA/*", "mirror/noahshinn/**/*.txt", "traces/fireact_gpt35_messages.json")
_RIGHT_IN_SUBSTANCE = """
011025 03ab40 042259 046a79 066d1b 0677ff 06b0d2 10646f 117b34 118577 156a0b 168f12 1aa571 1bcfe2 1c50b3 1f46e9 214454
21d83b 240342 26db57 29a2eb 2a7743 2c4449 2fa78d 2ff35a 309996 30c7b9 31aa14 3245b0 328331 3296b7 3379e5 341b90 34c324
37c152 39b276 3aed0d 3e16ba 3eb33d 4051d4 42ff7a 4552d5 45822c 4886d4 490979 4c7eb6 4dc32d 5021da 524a05 55f976 57b2cd
588891 5a0a79 5a36f6 5a754b 61b1e5 655426 6890c1 6e846f 6eb591 7159c7 746704 74adb0 762ecd 7648c2 764ad4 78cfcd 79e368
7a99d5 7ab6b9 7b4332 7c4b71 7cf41f 7d967d 7f3a72 80b64d 825ddf 8385d1 855536
"""


def held_out(folder: Path) -> list[tuple[str, str, str]]:
    """Each question, gold answer and answer."""
    runs = (found.run for pattern in _FILES for file in folder.glob(pattern) for found, _ in read_traces(file))
    cases = {
        (run.question.text, run.question.gold, run.answer)
        for run in runs
        if run.answer and run.question.gold and normalise(run.answer) != normalise(run.question.gold)
    }
    return sorted((case for case in cases if int(stable_id(case[0])[:4], 16) % 2), key=lambda case: stable_id(*case))[
        :300
    ]


def contains(answer: str, gold: str, question: str) -> bool:
    return normalise(gold) in normalise(answer) or normalise(answer) in normalise(gold)


def measure(rule: Callable[[str, str, str], object], cases: list[tuple[str, str, str]]) -> str:
    right = {case for case in cases if stable_id(*case)[:6] in _RIGHT_IN_SUBSTANCE.split()}
    flagged = {case for case in cases if rule(*reversed(case))}
    hits = len(right & flagged)
    f1 = 2 * hits / (len(right) + len(flagged))
    return f"F1 {f1:.2f}: finds {hits} of {len(right)}, with {len(flagged) - hits} false alarms"


if __name__ == "__main__":
    cases = held_out(Path(os.environ["REACT_LAB_SHARED"]) / "reference")
    print(f"The rule: {measure(near_miss, cases)}\nContainment: {measure(contains, cases)}")
