"""How long a model is trained."""

from math import ceil

EXAMPLES_A_STEP = 4
PASSES = 2
MOST_STEPS = 1_000_000


def steps_a_pass(examples: int) -> int:
    return ceil(examples / EXAMPLES_A_STEP)
