"""Keeps the catalogues in data/locale in step with the source. See `python -m scripts.messages --help`."""
