from typing import get_args

import pytest

from react_core.analysis.rules import Sign, suggest, translated
from react_core.records.label_set import Mode, shipped_modes
from react_core.trace import Fact
from tests.made_runs import DEATH, NOBEL, made_run, missing, no_results, rejected

FACTS = (Fact(title="Alfred Nobel", sentence="He died at his villa in Sanremo."),)
STUCK = [no_results("grave")] * 3
LONG, ENDS = "last home of the Swedish inventor of dynamite and gelignite", ("", " town", " town name")
NO_MATCH = "There were no results matching the query."

CASES = {
    "a loop starts at its first repeat": (made_run(NOBEL, *STUCK), "reasoning_loop", 3),
    "a loop that it got out of": (made_run(NOBEL, *STUCK, DEATH, answer="his villa"), None, None),
    "a near miss outranks a loop": (made_run(NOBEL, *STUCK, answer="Sanremo, Italy"), "label_ambiguity", 5),
    "a rejected action, repeated": (made_run(NOBEL, *[rejected("Open the page")] * 3), "format_error", 2),
    "a rejection that it got over": (made_run(rejected("Open"), NOBEL, DEATH, answer="his villa"), None, None),
    "the right answer, rejected": (made_run(rejected("Finish[Sanremo]"), NOBEL, answer="Rome"), "format_error", 1),
    "a loop before a rejection": (made_run(*STUCK, rejected("Help")), "reasoning_loop", 2),
    "a failed search, then a guess": (made_run(NOBEL, missing("last home"), answer="Paris"), "search_error", 2),
    "a failed search that it made good": (made_run(missing("Nobel man"), NOBEL, answer="Paris"), "hallucination", 3),
    "a failed search that did not matter": (made_run(NOBEL, DEATH, missing("Italy"), answer="villa"), None, None),
    "a failed search for a page that it had read": (made_run(NOBEL, missing("Nobel"), gold="no"), None, None),
    "long searches that each add a word": (made_run(*[missing(LONG + end) for end in ENDS]), "search_error", 1),
    "MediaWiki's own words for nothing": (made_run(("Search[x y]", NO_MATCH)), "search_error", 1),
    "the gold answer, in other words": (made_run(NOBEL, answer="science", gold="chemist"), None, None),
    "right, and partly recalled": (made_run(NOBEL, answer="Sanremo"), None, None),
    "one empty Lookup": (made_run(NOBEL, no_results("grave"), answer="Stockholm"), None, None),
    "a description, not a name": (made_run(NOBEL, answer="a seaside resort"), None, None),
    "the gold answer among the similar titles": (made_run(missing("award"), gold="Nobel Prize"), None, None),
    "giving up invents nothing": (made_run(NOBEL, answer="I cannot tell"), None, None),
    "a count need not stand anywhere": (made_run(NOBEL, answer="12", gold="13"), None, None),
    "a closed-book answer": (made_run(answer="Paris"), None, None),
    "right, and read from a page": (made_run(NOBEL, DEATH, answer="Sanremo"), "true_positive", 2),
    "right, with every fact seen": (made_run(NOBEL, DEATH, answer="yes", gold="yes", facts=FACTS), "true_positive", 2),
    "right, from nowhere": (made_run(missing("dynamite man"), answer="Sanremo"), "false_positive", 2),
    "right, by a coin's toss": (made_run(NOBEL, answer="yes", gold="yes"), None, None),
    "unscored and stuck": (made_run(*STUCK, gold=None), "reasoning_loop", 2),
    "unscored and answered": (made_run(NOBEL, answer="Paris", gold=None), None, None),
    "still running": (made_run(*STUCK, status="running"), None, None),
}


@pytest.mark.parametrize("case", CASES)
def test_rules(case):
    run, label, turn = CASES[case]
    found = suggest(run)
    assert (found.run_id, found.source, found.label, found.step) == (run.id, "rules", label, turn)
    assert bool(found.evidence) == bool(label)


def test_the_evidence_quotes_the_turn():
    assert "“Lookup[grave]” gave “No more results.”, repeating turn 2" in suggest(made_run(NOBEL, *STUCK)).evidence


def test_a_label_set_says_which_mode_a_sign_suggests():
    own = [Mode(id="guess", title="Guess"), Mode(id="stuck", title="Stuck", signs=("failed_search", "loop"))]
    looping, near = made_run(NOBEL, *STUCK), made_run(NOBEL, answer="Sanremo, Italy")
    assert (suggest(looping, own).label, suggest(looping, own).step) == ("stuck", 3)
    assert (suggest(near, own).label, suggest(near, own).evidence) == (None, "")
    assert [translated(suggest(run).label, own) for run in (looping, near)] == ["stuck", None]
    assert suggest(looping, []).label is None


def test_each_sign_has_a_shipped_mode_of_its_own_so_that_a_stored_suggestion_tells_its_sign():
    signs = [*get_args(Sign), "faulty_reasoning"]  # Only a diagnosis finds the last.
    assert sorted(mode.signs for mode in shipped_modes().values() if mode.signs) == sorted(zip(signs))
