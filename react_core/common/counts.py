"""Counts in English, for the command line. Anything that a page may show takes `ngettext`."""


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
