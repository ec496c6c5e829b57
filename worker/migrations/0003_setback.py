from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("worker", "0002_table_name"),
    ]

    operations = [
        migrations.CreateModel(
            name="Setback",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("job", models.CharField(max_length=100)),
                ("row_id", models.UUIDField()),
                ("failures", models.PositiveIntegerField()),
                ("until", models.DateTimeField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("job", "row_id"), name="one_setback_each")
                ],
            },
        ),
    ]
