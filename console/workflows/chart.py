"""What the browser needs to draw a workflow's daily averages and the changes among them."""

from datetime import date, datetime, time
from typing import Any
from zoneinfo import ZoneInfo

from grading.effects import Effect
from grading.queries import Trend
from grading.scale import GREEN_FROM, ORANGE_FROM

_SECONDS_IN_A_DAY = 24 * 60 * 60


def chart_of(trend: Trend, effects: list[Effect], runs_url: str) -> dict[str, Any]:
    """Days are counted from the first, so the browser's own zone cannot shift one."""

    def index(day: date) -> int:
        return (day - trend.first_day).days

    def position(moment: datetime) -> float:
        # A day's point stands at its noon.
        local = moment.astimezone(ZoneInfo(trend.timezone)).replace(tzinfo=None)
        since_noon = local - datetime.combine(trend.first_day, time(12))
        return round(since_noon.total_seconds() / _SECONDS_IN_A_DAY, 3)

    return {
        "firstDay": trend.first_day,
        "days": index(trend.last_day) + 1,
        "greenFrom": GREEN_FROM,
        "orangeFrom": ORANGE_FROM,
        "runsUrl": runs_url,
        "points": [[index(p.date), p.average, p.graded, p.runs] for p in trend.points],
        "marks": [{"at": position(each.change.at), "verdict": each.verdict} for each in effects],
    }
