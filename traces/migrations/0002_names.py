from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("traces", "0001_initial"), ("workflows", "0002_hand_over_traces")]

    operations = [
        migrations.AlterModelTable("modelresponse", None),
        migrations.AlterModelTable("score", None),
        migrations.AlterModelTable("spanbatch", None),
        migrations.AlterModelTable("trace", None),
        migrations.RemoveIndex("trace", "traces_settling"),
        migrations.RenameField("trace", "settles_at", "finalise_at"),
        migrations.AddIndex(
            "trace",
            models.Index(
                fields=["finalise_at"],
                condition=models.Q(finalise_at__isnull=False),
                name="traces_to_finalise",
            ),
        ),
    ]
