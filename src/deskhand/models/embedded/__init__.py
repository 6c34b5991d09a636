"""The `local` provider: llama.cpp in this process."""

from deskhand.core.errors import require_extra
from deskhand.models.base import Model, ModelSettings

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
MODULES = ("xllamacpp", "gguf", "huggingface_hub", "safetensors", "ml_dtypes", "rapidocr", "onnxruntime")


def open_embedded(settings: ModelSettings) -> Model:
    """Downloads and loads nothing until the model is started."""
    require_extra("local", "The embedded model", *MODULES)
    from deskhand.models.embedded.model import EmbeddedModel

    return EmbeddedModel(settings.model or DEFAULT_MODEL, settings)
