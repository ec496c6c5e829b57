"""The values behind a run's template tags. Each name is read only if a tag asks for it."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, TypeVar

from django.utils import timezone

from brains import BlueprintEntrySpec, BrainDefinition, SkillBookSpec, SkillSpec
from brains.knowledge import CATEGORY_SPAN, SkillCategory, same_words
from brains.lookups import narrowed_to
from inbox.models import Task
from inbox.queries import task_context, tasks_of
from traces.queries.telemetry import compact_telemetry
from workflows.models import Run
from workflows.queries.releases import definition_of

Context = dict[str, Any]
Named = TypeVar("Named", SkillBookSpec, SkillCategory, SkillSpec)

# Not strftime's, which follow the server's locale.
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def template_context(run: Run, **extra: Any) -> Context:
    return {
        "input": run.variables,
        "inboxEntry": run.frozen.get("inboxEntry"),
        "task": run.frozen.get("task"),
        "inboxTasks": lambda: _sibling_tasks(run),
        "now": lambda: _clock(run),
        "run": lambda: _subject(run.subject) if run.subject else None,
        "skillBooks": lambda: _skill_books(definition_of(run.release_id)),
        "blueprint": lambda: _blueprint(definition_of(run.release_id)),
        "blueprints": lambda: _each_blueprint(definition_of(run.release_id)),
        **extra,
    }


def result_context(text: str, *, failed: bool = False) -> Context:
    """A tool's reply as `result`: a JSON object's keys, or else the whole text."""
    try:
        # Numbers stay as they were written.
        flat = json.loads(text, parse_float=str, parse_int=str)
    except (ValueError, RecursionError):
        flat = None
    scope: Context = {"result": text}
    if isinstance(flat, dict):
        for key, value in json.loads(text, parse_int=_integer).items():
            is_nested = isinstance(value, dict | list)
            scope[key] = json.dumps(value, ensure_ascii=False) if is_nested else flat[key]
    return {"error": text, **scope} if failed else scope


def _integer(digits: str) -> int | str:
    return int(digits) if len(digits) < 1000 else digits


def _sibling_tasks(run: Run) -> list[dict[str, str]]:
    task = Task.objects.filter(run=run).select_related("entry").first()
    return [task_context(sibling) for sibling in tasks_of(task.entry)] if task else []


def _clock(run: Run) -> Context:
    now = timezone.now()
    return _moment("utc", now.astimezone(UTC)) | _moment("local", now.astimezone(run.brain.zone))


def _moment(prefix: str, moment: datetime) -> Context:
    return {
        f"{prefix}Date": f"{moment:%Y-%m-%d}",
        f"{prefix}Time": f"{moment:%H:%M}",
        f"{prefix}DayOfWeek": DAYS[moment.weekday()],
    }


def _subject(run: Run) -> Context:
    return {"reference": run.reference, "telemetry": lambda: compact_telemetry(run)}


def _item(prefix: str, **fields: Any) -> Context:
    """Inside a loop a field answers to both `{{skill.code}}` and `{{code}}`."""
    return {**fields, prefix: fields}


def _by_name(specs: Iterable[Named]) -> list[Named]:
    return sorted(specs, key=lambda spec: spec.name.casefold())


def _skill_books(brain: BrainDefinition) -> list[Context]:
    return [
        _item(
            "skillBook",
            code=book.code,
            title=book.name,
            description=book.description,
            categories=[_skill_category(brain, book, each) for each in _by_name(book.categories)],
        )
        for book in _by_name(brain.skill_books.values())
    ]


def _skill_category(
    brain: BrainDefinition, book: SkillBookSpec, category: SkillCategory
) -> Context:
    home = (book.code, category.name)
    skills = _by_name(s for s in brain.skills.values() if (s.book, s.category) == home)
    return _item(
        "category",
        code=category.index,
        title=category.name,
        description=category.description,
        range=f"{category.index}-{category.index + CATEGORY_SPAN - 1}",
        skills=[
            _item("skill", code=skill.code, title=skill.name, description=skill.description)
            for skill in skills
        ],
    )


def _each_blueprint(brain: BrainDefinition) -> list[Context]:
    alone = (narrowed_to(brain, each.code) for each in brain.memory_blueprints)
    return [_item("blueprint", **_blueprint(each)) for each in alone]


def _blueprint(brain: BrainDefinition) -> Context:
    blueprints, memory = brain.memory_blueprints, brain.memory
    categories = [
        _item(
            "category",
            name=category.name,
            description=category.description,
            entries=[
                _blueprint_entry(entry, category.name)
                for entry in memory
                if same_words(entry.category, category.name)
            ],
        )
        for category in brain.memory_categories
    ]
    return {
        "name": ", ".join(blueprint.name for blueprint in blueprints),
        "description": "\n".join(each.description for each in blueprints if each.description),
        "categories": categories,
        "entries": [entry for category in categories for entry in category["entries"]],
    }


def _blueprint_entry(entry: BlueprintEntrySpec, category: str) -> Context:
    return {"entry": {"title": entry.name, "version": entry.version, "category": category}}
