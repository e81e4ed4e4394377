"""The class's answers and labels as HTML for `st.html`. Sizes follow the page's type, so they also fit the wall."""

from collections.abc import Sequence
from html import escape

from react_core.common.language import _
from react_core.lessons.files import glossary
from react_core.services.lessons.lesson_labels import Labelled
from react_core.services.workshop.class_progress import PartProgress
from react_core.styles.catalog import style_title

_MOST_BARS = 6
STYLE = """<style>
.class-bars { display: grid; gap: .55em }
.class-bar { display: grid; grid-template-columns: minmax(0, 1fr) auto; gap: .1em .8em; overflow-wrap: anywhere }
.class-bar::after {
  grid-column: span 2; height: .6em; border-radius: .3em; content: "";
  background: linear-gradient(90deg, #8467e8 var(--share), #8882 0);
}
.class-bar.right { font-weight: 650 }
.class-bar.right::after { background: linear-gradient(90deg, #14915f var(--share), #8882 0) }
.class-labels { display: grid; grid-template-columns: auto minmax(0, 3fr) 2fr; gap: .55em .8em; align-items: center }
.class-labels > span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.class-labels > span:has(small) { font-size: .8em; line-height: 1.15 }
.class-labels small { display: block; overflow: hidden; font-size: 1em; text-overflow: ellipsis }
.class-labels .stack { display: flex; gap: 2px; min-height: 1.5em }
.class-labels .stack b {
  min-width: 1.4em; border-bottom: .3em solid var(--colour); border-radius: .2em; line-height: 1.3; text-align: center;
  background: color-mix(in srgb, var(--colour) 35%, transparent);
}
.class-legend { display: flex; flex-wrap: wrap; gap: .1em 1.2em; margin-bottom: .7em }
.class-legend span::before { color: var(--colour); content: "■ " }
</style>"""
"""Draw it outside any fragment: Streamlit lets one fragment's styles replace another's."""


def bar(caption: str, count: int, total: int, *, right: bool = False) -> str:
    # not translated
    kind, share = "class-bar right" if right else "class-bar", 100 * count / max(total, 1)
    words = escape(f"✓ {caption}" if right else caption)
    return f'<div class="{kind}" style="--share: {share:.1f}%"><span dir="auto">{words}</span><b>{count}</b></div>'


def answer_bars(progress: PartProgress, *, solved: bool) -> str:
    """Each bar is a share of those who have answered. Every choice has one; of typed answers, the commonest."""
    answers, total = progress.answers, len(progress.done)
    typed = not (progress.part.check and progress.part.check.choices)
    shown = [each for n, each in enumerate(answers) if not typed or n < _MOST_BARS or each.right]
    bars = [bar(progress.part.caption(each.given), each.count, total, right=solved and each.right) for each in shown]
    if solved and progress.part.check and not any(each.right for each in shown):
        bars.append(bar(progress.part.wording().answer, 0, total, right=True))
    if rest := total - sum(each.count for each in shown):
        bars.append(bar(_("Other answers"), rest, total))
    return f'<div class="class-bars">{"".join(bars)}</div>'


def label_bars(labelled: Sequence[Labelled]) -> str:
    """A row for each run, with its labels stacked in one order throughout."""
    modes = list(dict.fromkeys(mode for each in labelled for mode in each.everyones))
    colours = {mode: f"--colour: {mode.colour or '#888'}" for mode in modes}
    legend = "".join(f'<span style="{colours[mode]}">{escape(mode.shown_title)}</span>' for mode in modes)
    rows, glosses = [], glossary()
    for each in labelled:
        stack = "".join(
            f'<b title="{escape(mode.shown_title)}" style="{colours[mode]}; flex: {count}">{count}</b>'
            for mode in modes
            if (count := each.everyones[mode])
        )
        style, question = escape(style_title(each.run.setup.style)), escape(each.run.question.text)
        if gloss := glosses.get(each.run.question.text):
            question += f"<small>{escape(_('translation: {gloss}', gloss=gloss))}</small>"
        rows.append(f'<b>{style}</b><span dir="auto">{question}</span><div class="stack">{stack}</div>')
    return f'<div class="class-legend">{legend}</div><div class="class-labels">{"".join(rows)}</div>'
