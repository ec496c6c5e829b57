"""Calendar days in a brain's zone."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from core.errors import Invalid


def span_of_days(first: date, last: date, zone: ZoneInfo) -> tuple[datetime, datetime]:
    """When `first` begins, and when the day after `last` does."""
    try:
        return _start_of(first, zone), _start_of(last + timedelta(days=1), zone)
    except OverflowError:
        raise Invalid("That date is out of range.", field="day") from None


def _start_of(day: date, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, time.min, zone).astimezone(UTC)
