"""Results and outages reach a Chinese reader in Chinese, and what is stored or counted stays as it is."""

import json
import re

import pytest

from react_core.common.language import CHINESE, reworded, speaking
from react_core.models.faults import Service
from react_core.services.lab import open_lab
from react_core.services.labels.failure_modes import scope_named
from react_core.services.reports.report import WRITERS, build_report
from react_core.services.runs.queries import find_run
from react_core.services.runs.recordings import RECORDED_BATCH, TELLING_PAIR, telling_pair
from react_core.styles.variants import variant_title


def test_a_report_has_the_same_figures_and_no_english_sentence():
    lab = open_lab()
    scope = scope_named(lab, [RECORDED_BATCH])
    english = json.loads(WRITERS["json"](build_report(lab, scope)))
    with speaking(CHINESE):
        report = build_report(lab, scope)
        text, data = WRITERS["markdown"](report), json.loads(WRITERS["json"](report))
    assert "## 配对检验" in text
    assert set(re.findall(r"\b[A-Za-z]+ [a-z]+\b", text)) <= {"Holm p", "lab suggest"}
    assert data.keys() == english.keys() and data["scores"] == english["scores"]


@pytest.mark.parametrize("status", [302, 400, 401, 402, 404, 429, 503])
@pytest.mark.parametrize("said", ["", "No. Try again."])
def test_a_stored_outage_is_recognised_and_the_servers_words_stay(status, said):
    service = Service("openai", "http://127.0.0.1:1/v1", "secret-key")
    stored = str(service.refused(status, {}, said))
    with speaking(CHINESE):
        shown = reworded(stored)
        assert shown == str(service.refused(status, {}, said)).replace("。 ", "。")
    assert shown != stored and said in shown


def test_a_variant_is_translated_apart_from_the_name_of_a_prompt():
    variant = "no examples, 3 turns, no calculator, temperature 0.7, offline wiki"
    assert variant_title(variant) == variant
    with speaking(CHINESE):
        assert variant_title(variant) == "no examples，3 轮，不用 calculator，温度 0.7，离线百科"


def test_compare_opens_on_a_telling_pair_in_the_readers_language():
    lab = open_lab()
    assert telling_pair() == TELLING_PAIR
    with speaking(CHINESE):
        runs = [find_run(lab, run_id) for run_id in telling_pair()]
    told = [(run.question.dataset, run.setup.style, run.outcome) for run in runs]
    assert told == [("starter-zh", "cot", "wrong"), ("starter-zh", "react", "right")]
