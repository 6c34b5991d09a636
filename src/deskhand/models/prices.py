"""What a call cost, from the list prices that the `genai-prices` package ships. It is never asked to go online."""

from deskhand.core.outcomes import Usage
from deskhand.models.endpoint import Endpoint

_SELLERS = {"gemini": "google"}
# Newer than the package's list. Anthropic lists each at the price of the model before: a test holds the two together.
_PRICED_AS = {"claude-sonnet-5-6": "claude-sonnet-5-5", "claude-opus-5-6": "claude-opus-5-5"}


def is_priced(endpoint: Endpoint) -> bool:
    return usage(endpoint, 1, 1).cost_usd is not None


def usage(endpoint: Endpoint, sent: int, received: int, *, cache_read: int = 0, cache_written: int = 0) -> Usage:
    """Return one call's tokens and cost. `sent` includes the cached tokens.

    A server that reports no tokens has an unknown cost, not a free one.
    """
    counted = Usage(model_calls=1, input_tokens=sent, output_tokens=received)
    if not (endpoint.provider.hosted and counted.tokens):
        return counted
    import genai_prices

    if cache_read + cache_written > sent:
        cache_read = cache_written = 0
    tokens = genai_prices.Usage(
        input_tokens=sent, output_tokens=received, cache_read_tokens=cache_read, cache_write_tokens=cache_written
    )
    seller = _SELLERS.get(endpoint.provider.name, endpoint.provider.name)
    name = endpoint.model.removeprefix("models/")
    for model in filter(None, (name, _PRICED_AS.get(name))):
        try:
            price = genai_prices.calc_price(tokens, model, provider_id=seller).total_price
        except LookupError:
            continue
        return counted.model_copy(update={"cost_usd": float(price) or None})
    return counted
