"""The tokenizer, set up alike for running a model and for training it."""

from pathlib import Path

from tokenizers import Tokenizer

from react_core.models.local.layout import TOKENIZER_FILE


def open_tokenizer(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
    # A special token's name in a question or an observation is only text.
    tokenizer.encode_special_tokens = True
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
