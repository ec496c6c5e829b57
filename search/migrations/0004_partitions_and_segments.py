from typing import Any

from django.db import migrations, models

from search import fulltext, triggers


def index_afresh(apps: Any, editor: Any) -> None:
    """Each document in the full-text index names its partition, so none can be kept."""
    fulltext.drop()
    if editor.connection.vendor == "postgresql":
        editor.execute("DROP FUNCTION IF EXISTS stretches_with")
    fulltext.create()
    editor.execute("DELETE FROM search_change")
    triggers.note_every_record(apps)


class Migration(migrations.Migration):
    dependencies = [("search", "0003_triggers_after_requests")]

    operations = [
        migrations.DeleteModel("Stretch"),
        migrations.DeleteModel("Shelf"),
        migrations.CreateModel(
            name="Partition",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("source", models.CharField(max_length=10)),
                ("owner_id", models.UUIDField()),
                ("indexed_until", models.DateTimeField(null=True)),
                ("revision", models.PositiveBigIntegerField(default=0)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("owner_id", "source"), name="one_partition")
                ]
            },
        ),
        migrations.CreateModel(
            name="Segment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("starts_at", models.DateTimeField()),
                ("ends_at", models.DateTimeField()),
                (
                    "partition",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=models.CASCADE,
                        related_name="segments",
                        to="search.partition",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["partition", "ends_at"], name="segments_in_order")]
            },
        ),
        migrations.RunPython(index_afresh),
    ]
