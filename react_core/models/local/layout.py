"""What a model's folder has to hold, before and after conversion."""

import json
from pathlib import Path
from typing import Any

from react_core.common.errors import LabError
from react_core.common.language import _

CONFIG_FILE = "config.json"
TOKENIZER_FILE = "tokenizer.json"
GRAPH_FILE = "model.onnx"
WEIGHTS_FILE = "weights.bin"

LONGEST_CONTEXT = 8192
"""A longer prompt would take a laptop many minutes to read."""

_SIZES = ("hidden_size", "max_position_embeddings", "num_attention_heads", "num_hidden_layers", "vocab_size")
# The graph has none of the alternatives, and would write nonsense for a model that needs one.
_PLAIN_LLAMA = {
    "attention_bias": False,
    "hidden_act": "silu",
    "mlp_bias": False,
    "quantization_config": None,
    "rope_interleaved": False,
    "rope_scaling": None,
    "use_sliding_window": False,
}


def unsupported(folder: Path, reason: str) -> LabError:
    return LabError(
        _(
            "Cannot use the model in {folder}: {our_reason}. Choose a folder with a Llama-family "
            "checkpoint ({config_file}, {tokenizer_file} and .safetensors files), or serve the model with "
            "Ollama or llama.cpp.",
            folder=folder,
            our_reason=reason,
            config_file=CONFIG_FILE,
            tokenizer_file=TOKENIZER_FILE,
        )
    )


def is_converted(folder: Path) -> bool:
    return all((folder / name).is_file() for name in (CONFIG_FILE, TOKENIZER_FILE, GRAPH_FILE, WEIGHTS_FILE))


def weight_files(checkpoint: Path) -> list[Path]:
    return sorted(checkpoint.glob("*.safetensors"))


def check_checkpoint(folder: Path) -> None:
    for name in (CONFIG_FILE, TOKENIZER_FILE):
        if not (folder / name).is_file():
            raise unsupported(folder, _("it has no {name}", name=name))
    read_config(folder)
    if not weight_files(folder):
        raise unsupported(folder, _("it has no .safetensors file"))


def read_config(folder: Path) -> dict[str, Any]:
    """The model's settings, with the defaults filled in."""
    try:
        config = json.loads((folder / CONFIG_FILE).read_bytes())
    except ValueError as error:
        raise unsupported(folder, _("its {config_file} is not valid JSON", config_file=CONFIG_FILE)) from error
    kind = config.get("model_type") if isinstance(config, dict) else None
    if kind not in ("llama", "smollm3"):
        raise unsupported(folder, _("its model_type is {kind!r}, not 'llama' or 'smollm3'", kind=kind))
    for name in _SIZES:
        if not isinstance(config.get(name), int) or config[name] < 1:
            raise unsupported(folder, _("its {config_file} gives no {name}", config_file=CONFIG_FILE, name=name))
    for name, plain in _PLAIN_LLAMA.items():
        if config.get(name, plain) != plain:
            raise unsupported(folder, _("its {name} setting is not supported", name=name))
    # Newer releases of transformers nest the rotary settings.
    rotary = config.get("rope_parameters") or {}
    if not isinstance(rotary, dict) or rotary.get("rope_type", "default") != "default":
        raise unsupported(folder, _("its rope_parameters setting is not supported"))
    defaults = {
        "head_dim": config["hidden_size"] // config["num_attention_heads"],
        "num_key_value_heads": config["num_attention_heads"],
        "rms_norm_eps": 1e-6,
        "rope_theta": rotary.get("rope_theta", 10_000),
        # SmolLM3 is Llama with no rotary embedding in the layers that are marked 0.
        "no_rope_layers": [1] * config["num_hidden_layers"],
    }
    given = {name: value for name, value in config.items() if value is not None}
    if kind == "smollm3":
        given["max_position_embeddings"] = min(config["max_position_embeddings"], LONGEST_CONTEXT)
    return defaults | given
