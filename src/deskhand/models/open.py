"""From settings to a model. Each provider's code is imported only when it is chosen."""

from deskhand.models.base import Model, ModelSettings, Notify
from deskhand.models.endpoint import choose_provider, find_endpoint


def open_model(settings: ModelSettings, notify: Notify) -> Model:
    """Return the model that the settings choose, and contact nobody. Raises `UsageError` for a fault in the set-up."""
    provider = choose_provider(settings, notify)
    if provider.api == "embedded":
        from deskhand.models.embedded import open_embedded

        return open_embedded(settings)
    endpoint = find_endpoint(provider, settings)
    from deskhand.models.served import ServedModel

    return ServedModel(endpoint, settings)
