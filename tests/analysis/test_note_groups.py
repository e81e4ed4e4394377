import random

import numpy as np

from react_core.analysis.note_groups import _ALIKE, _joined, group_notes
from react_core.analysis.saturation import saturation

KINDS = [
    ["The search found nothing", "searches failed, found no page", "no page was found by the search"],
    ["Made up a date from memory", "invented the dates from memory"],
    ["答案正确，只是措辞不同", "措辞不同的正确答案"],
    ["陷入循环，重复同一个动作", "一直重复动作"],
]


def test_notes_that_share_words_are_grouped_and_the_rest_left_alone():
    texts = ("It is the question that was misread", "", "???", *(text for kind in KINDS for text in kind))
    groups = group_notes(texts)
    assert [{texts[place] for place in group.members} for group in groups] == [set(kind) for kind in KINDS]
    assert set(groups[1].words) == {"dates", "memory"}
    assert group_notes(()) == group_notes(("alone",)) == []


def test_the_chain_gives_what_joining_the_best_pair_each_time_gives():
    rng = random.Random(1)
    for _ in range(20):
        upper = np.triu([[rng.random() ** 8 for _ in range(12)] for _ in range(12)], 1)
        alike, groups = (upper + upper.T).astype(np.float32), [[place] for place in range(12)]
        while pairs := [(alike[np.ix_(a, b)].mean(), a, b) for a in groups for b in groups if a < b]:
            best, one, other = max(pairs)
            if best < _ALIKE:
                break
            groups = [*(each for each in groups if each not in (one, other)), one + other]
        assert sorted(map(sorted, _joined(alike))) == sorted(map(sorted, groups))


def test_reading_can_stop_after_twenty_labelled_runs_with_nothing_new():
    first = [["a"], ["a"], ["b", "c"]]
    assert saturation(first) == ([1, 1, 3], 0, 0)
    assert not saturation([*first, *[["c"]] * 19]).reached
    assert saturation([*first, *[["c"]] * 20]).reached
    waiting = saturation([*first, [], *[["c"]] * 20])
    assert (waiting.quiet, waiting.unlabelled, waiting.reached) == (20, 1, False)


def test_chinese_notes_are_headed_by_whole_phrases_and_not_joined_by_their_commonest_words():
    notes = ("和标准答案写法不同", "写法不同，实质正确", "格式不对，少了方括号", "格式错误，没有方括号")
    groups = group_notes((*notes, "模型没有比较年龄", "模型没有看懂问题"))
    assert {(frozenset(group.members), group.words) for group in groups} == {
        (frozenset({0, 1}), ("写法不同",)),
        (frozenset({2, 3}), ("格式", "方括号")),
    }
