"""Two examples of the game's own type, in the game's own wording."""

import json
import re
from itertools import permutations

from react_core.common.errors import LabError
from react_core.common.language import _, english
from react_core.common.prompt_templates import text_of
from react_core.files.packs import pack_file

_ORDERS = {f"order-{first + 1}-{second + 1}": (first, second) for first, second in permutations(range(3), 2)}
# The authors' notebook shows its second example, then its first.
_CHOICES = {"default": (0, 1), **_ORDERS, "paper": (1, 0), **{f"paper-{name}": pair for name, pair in _ORDERS.items()}}
PROMPTS = {
    name: english(
        "The paper's examples {first:d} and {second:d} (needs the paper-prompts pack), of the three for this type of "
        "task",
        first=first + 1,
        second=second + 1,
    )
    if "paper" in name
    else english(
        "Our examples {first:d} and {second:d}, of the three for this type of task", first=first + 1, second=second + 1
    )
    for name, (first, second) in _CHOICES.items()
}
_THOUGHT = re.compile(r"^> (think|subgoal): (.*\nOK\.\n)", re.MULTILINE)
_THOUGHTS_OF = {"react": "think", "react-im": "subgoal"}
# not translated
_TO_PUT = (
    (r"(?m)^> move (.*) to ", r"> put \1 in/on "),
    (r"You move the (.*) to the ", r"You put the \1 in/on the "),
    (r"You arrive at \w+ \d+\. ", ""),
)
# not translated
_TO_MOVE = (
    (r"\bput ([^.\n]*?) in/on ", r"move \1 to "),
    (r"(?m)^(> go to (\w+ \d+)\n)(?!Nothing)", r"\1You arrive at \2. "),
)


def _reworded(text: str, changes: tuple[tuple[str, str], ...]) -> str:
    for pattern, replacement in changes:
        text = re.sub(pattern, replacement, text)
    return text


def _ours(kind: str, phase: str, wording: str) -> list[str]:
    """The files hold each style's thoughts. A style keeps its own and drops the others'."""
    text = text_of(f"alfworld/examples/{kind}.txt")
    text = _THOUGHT.sub(lambda found: f"> think: {found[2]}" if found[1] == _THOUGHTS_OF.get(phase) else "", text)
    return _reworded(text, _TO_PUT if wording == "put" else ()).split("\n\n")


def _papers(kind: str, phase: str, wording: str) -> list[str]:
    if phase == "react-im":
        raise LabError(_("The authors published no ReAct-IM examples. Choose the default prompt, or another style."))
    listed = json.loads(pack_file("paper-prompts", "alfworld_3prompts.json").read_bytes())
    texts = (listed[f"{phase}_{'puttwo' if kind == 'two-object' else kind}_{number}"] for number in range(3))
    return [_reworded(text, _TO_MOVE if wording == "move" else ()) for text in texts]


def examples(name: str, kind: str, phase: str, wording: str) -> str:
    three = (_papers if name.startswith("paper") else _ours)(kind, phase, wording)
    return "\n".join(f"{three[number].strip()}\n" for number in _CHOICES[name])
