"""The language of a wiki task's prompt. The question chooses it, and the prompt keeps it as its `spelling`."""

import re

from react_core.trace import Prompt, Question, Run

CHINESE = "zh"
_DATASETS = {"starter-zh": CHINESE}
_HAN, _KANA = re.compile("[\u3400-\u4dbf\u4e00-\u9fff]"), re.compile("[\u3041-\u30fa]")


def is_chinese(text: str) -> bool:
    """A Chinese name in an English sentence does not make it Chinese, and nor do a Japanese one's characters."""
    return len(_HAN.findall(text)) > len(re.findall("[A-Za-z]+", text)) and not _KANA.search(text)


def language_for(question: Question | None) -> str:
    """Empty for English. A dataset has one language, so that all of a batch gets the same prompt."""
    if question is None or question.task != "qa":
        return ""
    if question.dataset == "custom" and is_chinese(question.text):
        return CHINESE
    return _DATASETS.get(question.dataset, "")


def wiki_language(run: Run) -> str:
    """A dataset's, whatever the prompt's. A question of no dataset that is asked in English stays with that wiki."""
    return _DATASETS.get(run.question.dataset) or (language_for(run.question) and language_in(*run.prompts.values()))


def language_in(*prompts: Prompt | None) -> str:
    return CHINESE if any(prompt and prompt.spelling == CHINESE for prompt in prompts) else ""


def worded(file: str, language: str) -> str:
    """The file below prompts/ that words `file` in this language."""
    return f"{language}/{file}" if language else file
