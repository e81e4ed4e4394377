"""A report's table on a page, with buttons that save it."""

from collections.abc import Iterable
from html import escape

import streamlit as st

from pages.components.chart.figures import file_stem
from pages.components.session import literal
from react_core.files.tables import Table, latex_table, markdown_table

_NOTES_WIDTH = 900
_STYLE = """<style>
.figures { max-height: 44rem; overflow: auto }
.figures table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
.figures caption { caption-side: top; padding: 0 0 .3rem; color: inherit; font-weight: 650; text-align: left }
.figures :is(th, td) { padding: .3rem .6rem; border-bottom: 1px solid #8883; text-align: left }
.figures th { border-bottom-color: #8889; font-size: .87rem; font-weight: 600; vertical-align: bottom }
.figures:not(.stacks) :is(th, td) { word-break: keep-all }
.figures .figure { text-align: right }
.figures td.figure { white-space: nowrap }
@media (max-width: 640px) {
  .figures { max-height: none }
  .figures :is(th, td) { padding-inline: .3rem }
  .stacks :is(table, caption, tbody, tr) { display: block }
  .stacks tr { padding: .4rem 0; border-bottom: 1px solid #8883 }
  .stacks :is(tr:first-child, td:empty) { display: none }
  .stacks td { display: flex; gap: .8rem; padding: .05rem 0; border: 0 }
  .stacks td:first-child { font-weight: 600 }
  .stacks td.figure { justify-content: space-between }
  .stacks td + td::before { content: attr(data-title); flex: none; min-width: 4.2rem; opacity: .7; text-align: left }
}
</style>"""


def show_table(table: Table, key: str = "", *, stacks: bool = False) -> None:
    """Draws nothing for a table with no rows. `key` tells apart two tables of one kind on a page.

    With `stacks`, a phone shows each row as a list, where it would otherwise scroll sideways.
    """
    if not table.rows:
        return
    kinds = [' class="figure"' if field.figure else "" for field in table.shown]
    if stacks:
        # not translated
        kinds = [f'{kind} data-title="{escape(field.title)}"' for kind, field in zip(kinds, table.shown, strict=True)]

    def row(tag: str, cells: Iterable[str]) -> str:
        drawn = (f"<{tag}{kind}>{escape(cell)}</{tag}>" for kind, cell in zip(kinds, cells, strict=True))
        return f"<tr>{''.join(drawn)}</tr>"

    head, body = row("th", (field.title for field in table.shown)), "".join(row("td", each) for each in table.cells())
    with st.container(gap="xsmall"):
        drawn = f"<table><caption>{escape(table.title)}</caption>{head}{body}</table>"
        st.html(f'{_STYLE}<div class="figures{" stacks" * stacks}">{drawn}</div>')
        with st.container(horizontal=True):
            if table.notes:
                # A width of its own makes the buttons wrap on a phone, where they would squeeze the notes.
                st.caption(literal(" ".join(table.notes)), width=_NOTES_WIDTH)
            st.space("stretch")
            formats = (("Markdown", "md", markdown_table), ("LaTeX", "tex", latex_table))  # not translated
            for name, ending, write in formats:
                st.download_button(
                    name,
                    write(table),
                    f"{file_stem(table.title)}.{ending}",
                    key=f"table:{table.key}:{key}:{ending}",
                    on_click="ignore",
                    type="tertiary",
                    icon=":material/download:",
                )
