"""Chooses a model, with defaults for what the user has not said, and opens it."""

import pkgutil

from react_core.common.errors import LabError
from react_core.common.language import _, english
from react_core.models.base import Model
from react_core.models.catalog import BACKENDS
from react_core.models.keys import check_base_url, default_base_url, has_key
from react_core.models.local.files import DEFAULT_MODEL, canonical_name, is_ready
from react_core.models.local.tuned import tuning_of
from react_core.trace import ModelSpec

PRESET_URLS = {"ollama": "http://127.0.0.1:11434/v1", "llama.cpp": "http://127.0.0.1:8080/v1"}
PERSON = ModelSpec(backend="person", name=english("a person"))


def model_title(name: str) -> str:
    return _(name) if name == PERSON.name else name


def default_backend() -> str:
    return next((backend for backend in BACKENDS if has_key(backend)), "local")


def default_local_model() -> str:
    """A lab that has only the 1.7B goes on with that, and needs no new download."""
    return next(filter(is_ready, (DEFAULT_MODEL, "SmolLM2-1.7B-Instruct")), DEFAULT_MODEL)


def choose_model(backend: str | None = None, name: str | None = None, base_url: str | None = None) -> ModelSpec:
    """Fills in the defaults. `base_url` may also be `ollama` or `llama.cpp`."""
    name, base_url = (name or "").strip(), (base_url or "").strip()
    backend = backend or ("openai" if base_url else _backend_of(name))
    if backend not in BACKENDS:
        raise LabError(
            _("There is no back end {backend!r}. Choose from: {names}.", backend=backend, names=", ".join(BACKENDS))
        )
    if backend == "local":
        if base_url:
            raise LabError(_("The local model runs inside this process and has no URL. For a server, choose openai."))
        name = canonical_name(name or default_local_model())
        return ModelSpec(backend=backend, name=name, tuning=tuning_of(name))
    url = PRESET_URLS.get(base_url, base_url) or default_base_url(backend)
    if url:
        check_base_url(url)
    return ModelSpec(backend=backend, name=name or BACKENDS[backend].models[0], base_url=url)


def _backend_of(name: str) -> str:
    owners = (key for key, backend in BACKENDS.items() if name.lower().startswith(backend.prefixes))
    return next(owners, None) or default_backend()


def open_model(spec: ModelSpec) -> Model:
    """The bare model, with no cache and no retries."""
    if spec.backend not in BACKENDS:
        raise LabError(_("{name} cannot be called. Choose a model to go on with.", name=spec.name))
    model: Model = pkgutil.resolve_name(f"react_core.models.{BACKENDS[spec.backend].model_class}")(spec)
    return model
