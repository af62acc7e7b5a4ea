"""Loading `transformers` models from pinned weights."""

import logging
from typing import Any, cast

import transformers

from dpd300.errors import BenchmarkError
from dpd300.models.downloads import download_hub_file
from dpd300.runtime.devices import get_torch_device


def load_pretrained_model[T: transformers.PreTrainedModel](
    model_class: type[T], repository: str, revision: str, recovery_hint: str, **options: Any
) -> T:
    """Load a model for inference, on the GPU if there is one, without the library's logging and progress bars.

    Args:
        model_class: The architecture.
        repository: The Hub repository that holds `config.json` and `model.safetensors`.
        revision: Its commit hash.
        recovery_hint: An alternative to using this model, as an imperative clause that ends each error message.
        **options: Passed to `from_pretrained`.

    Raises:
        BenchmarkError: The download failed, or the weights lack a parameter of the model.
    """
    try:
        download_hub_file(repository, "config.json", revision)
        model_directory = download_hub_file(repository, "model.safetensors", revision).parent
    except BenchmarkError as error:
        raise BenchmarkError(f"{error}.\nCheck the connection and try again, or {recovery_hint}.") from error
    previous_verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity(logging.ERROR)
    previous_hook = transformers.logging.set_tqdm_hook(
        lambda create_bar, args, kwargs: create_bar(*args, **kwargs | {"disable": True})
    )
    try:
        model, loading_info = cast("Any", model_class).from_pretrained(
            model_directory, output_loading_info=True, **options
        )
    finally:
        transformers.logging.set_tqdm_hook(previous_hook)
        transformers.logging.set_verbosity(previous_verbosity)
    # The library initialises missing parameters randomly instead of raising.
    if missing_keys := loading_info["missing_keys"]:
        raise BenchmarkError(
            f"{model_directory} has no weights for {min(missing_keys)}; delete it and try again, or {recovery_hint}"
        )
    return cast("T", model.requires_grad_(False).to(get_torch_device()))
