"""Names set-ups by what tells them apart."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from react_core.records.setups import Arm
from react_core.styles.catalog import style_title
from react_core.styles.variants import variant_title

# not translated: the words become part of a variant, which `variant_title` translates.
_WORDING = {
    "server": "on {}",
    "wiki": "{} wiki",
    "shop": "shop at {}",
    "temperature": "temperature {:g}",
    "samples": "{} samples",
    "tools": "own tools: {}",
    "prompt": "prompt text {}",
    "training": "training {}",
}


def _peers(arm: Arm, setting: str) -> tuple[str, ...]:
    """A setting is worth naming when it differs among the set-ups that share this."""
    if setting in ("server", "training"):
        return setting, arm.dataset, arm.model
    return (setting, arm.dataset, arm.style, arm.variant) if setting.startswith("prompt") else (setting, arm.dataset)


def variants_among(arms: Iterable[Arm]) -> dict[Arm, str]:
    """Each one's variant, with the settings in which it differs from its peers."""
    # A tuned model's base goes with its training, and needs no words of its own.
    settings = {arm: {name: each for name, each in json.loads(arm.settings).items() if name != "base"} for arm in arms}
    values: defaultdict[tuple[str, ...], set[object]] = defaultdict(set)
    for arm, own in settings.items():
        for name, value in own.items():
            values[_peers(arm, name)].add(value)
    found = {}
    for arm, own in settings.items():
        differing = [name for name in own if len(values[_peers(arm, name)]) > 1]
        words = [
            _WORDING[name.partition(":")[0]].format("none" if own[name] == "" else own[name]) for name in differing
        ]
        found[arm] = ", ".join(filter(None, [arm.variant, *words]))
    return found


def setup_cells(arms: Iterable[Arm]) -> dict[Arm, dict[str, Any]]:
    """The first cells of each one's rows, with a `name` that tells it from the others on its dataset."""
    variants, heads = variants_among(arms), {}
    for arm, variant in variants.items():
        peers = [each for each in variants if each.dataset == arm.dataset]
        parts = [getattr(arm, part) for part in ("model", "batch") if len({getattr(each, part) for each in peers}) > 1]
        name = " · ".join(filter(None, [style_title(arm.style), variant_title(variant), *parts]))
        heads[arm] = arm._asdict() | {"variant": variant, "settings": json.loads(arm.settings), "name": name}
    return heads
