"""What an outside run's model calls cost. Loaded on first use, since the price list is large."""

import functools
from decimal import Decimal

from genai_prices import Usage, calc_price

from traces.spans.facts import Facts
from traces.spans.outline import Outline
from traces.spans.records import moment

_HIGHEST_COST = 10**7


def cost_of(outline: Outline) -> Decimal | None:
    """In US dollars, or None unless every call's price is known: part of a cost would mislead."""
    calls = outline.billed_calls
    if not calls or not all(_is_listed(call.model) for call in calls):
        return None
    try:
        cost = sum(map(_price, calls), Decimal())
    except (LookupError, ValueError):  # such as more cached tokens than tokens
        return None
    return round(cost, 6) if cost < _HIGHEST_COST else None


@functools.lru_cache(maxsize=256)
def _is_listed(model: str) -> bool:
    provider, _, name = model.partition("/")
    try:
        calc_price(Usage(), name or provider, provider_id=provider if name else None)
    except LookupError:
        return False
    return True


def _price(call: Facts) -> Decimal:
    provider, _, name = call.model.partition("/")
    sent, received, cache_read, cache_write = call.usage
    usage = Usage(
        input_tokens=sent,
        output_tokens=received,
        cache_read_tokens=cache_read,
        cache_write_tokens=cache_write,
    )
    return calc_price(
        usage,
        name or provider,
        provider_id=provider if name else None,
        genai_request_timestamp=moment(call.start),
    ).total_price
