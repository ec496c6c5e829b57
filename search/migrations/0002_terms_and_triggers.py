from typing import Any

from django.db import migrations

from search import fulltext, triggers


def start_indexing(apps: Any, _: Any) -> None:
    fulltext.create()
    triggers.install(apps)
    triggers.note_every_record(apps)


def stop_indexing(*_: Any) -> None:
    triggers.remove()
    fulltext.drop()


class Migration(migrations.Migration):
    dependencies = [
        ("feed", "0001_initial"),
        ("inbox", "0001_initial"),
        ("search", "0001_initial"),
        ("workflows", "0001_initial"),
    ]

    operations = [migrations.RunPython(start_indexing, stop_indexing)]
