"""A reader's language changes what they are told about a file, and never what is stored or exported."""

import json
import re
from pathlib import Path

from react_core.common.language import CHINESE, ENGLISH, reworded, speaking
from react_core.exporters.inspect_log import json_pieces
from react_core.services.transfer.exports import run_lines
from react_core.services.transfer.finetuning import ExportSummary, FinetuneOptions, finetune_lines
from react_core.services.transfer.importing import import_runs, preview_runs
from react_core.services.transfer.inspect_export import inspect_log
from react_core.services.transfer.label_sheets import import_labels, label_lines
from react_core.services.transfer.question_sheets import import_questions
from react_core.store.runs import add_run
from tests.made_runs import NOBEL, made_run
from tests.support import ROOT

# Times, and the ids that are random or made from a time.
_OF_THE_MOMENT = re.compile(r'\d{4}-\d\d-\d\dT[\d:.+]+|rev/\w+|"(?:eval_id|run_id|task_id|id)": "\w+"')
_WITH_NOTES = [
    {"role": "user", "content": [{"type": "text", "text": "Q?"}, {"type": "image_url", "image_url": "a.png"}]},
    {"role": "tool", "tool_call_id": "lost", "content": "A result"},
    {"role": "assistant", "content": ""},
    {"role": "assistant", "content": "A"},
]


def everything(lab):
    """Imports runs, labels and questions. Gives every export, and what the importer was told."""
    Path("notes.jsonl").write_text(json.dumps({"messages": _WITH_NOTES, "gold": "A"}) + "\n{bad\n")
    files = [*sorted((ROOT / "tests/importers/cases").iterdir()), Path("notes.jsonl")]
    reports = [import_runs(lab, file) for file in files]
    Path("labels.csv").write_text(f"run_id,label,note\n{reports[-1].found.first[0].id},true_positive,Fine\n")
    Path("quiz.csv").write_text("question,answer\nQ?,A\n")
    labels, questions = import_labels(lab, Path("labels.csv")), import_questions(lab, Path("quiz.csv"))
    chats = (line for _, line in finetune_lines(lab, FinetuneOptions(), ExportSummary()))
    exports = [run_lines(lab), label_lines(lab), label_lines(lab, form="jsonl"), json_pieces(*inspect_log(lab)), chats]
    data = [_OF_THE_MOMENT.sub("", "".join(lines)) for lines in exports]
    return [*data, questions.found.fingerprint], [each.summary for each in (reports[-1], labels, questions)]


def test_imports_and_exports_are_the_same_in_every_language(laptop):
    data, told = everything(laptop(ENGLISH))
    with speaking(CHINESE):
        chinese_data, chinese_told = everything(laptop(CHINESE))
        found = preview_runs("notes.jsonl")
        assert "已略去：图片（1）。" in found.notes
        assert (found.format, found.problems.lines()[0][:6]) == ("对话消息", "第 2 行：")
        # A job's summary is made in English.
        assert reworded(told[0]) == "已添加：1。批次：notes。"
    assert chinese_data == data
    assert "The log has no call for this result." in data[0] and "The reply is empty." in data[0]
    assert chinese_told[2] == "已保存为数据集 quiz。"


def test_a_sheet_may_name_a_shipped_label_in_chinese(laptop):
    lab = laptop(ENGLISH)
    add_run(lab.db, run := made_run(NOBEL, answer="Oslo"))
    Path("labels.csv").write_text(f"run_id,label\n{run.id},幻觉\n", "utf-8")
    assert [each.label for each in import_labels(lab, Path("labels.csv")).fresh] == ["hallucination"]
