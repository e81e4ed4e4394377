"""The language of a wiki task's prompt. The dataset chooses it, and the prompt keeps it as its `spelling`."""

from react_core.trace import Prompt, Question

CHINESE = "zh"
_DATASETS = {"starter-zh": CHINESE}


def language_for(question: Question | None) -> str:
    """Empty for English."""
    return _DATASETS.get(question.dataset, "") if question and question.task == "qa" else ""


def language_in(*prompts: Prompt | None) -> str:
    return CHINESE if any(prompt and prompt.spelling == CHINESE for prompt in prompts) else ""


def worded(file: str, language: str) -> str:
    """The file below prompts/ that words `file` in this language."""
    return f"{language}/{file}" if language else file
