from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("feed", "0001_initial"), ("search", "0002_terms_and_triggers")]

    operations = [
        migrations.AlterModelTable("channel", None),
        migrations.AlterModelTable("credential", None),
        migrations.AlterModelTable("delivery", None),
        migrations.AlterModelTable("item", None),
        migrations.AlterModelTable("read", None),
        migrations.AlterModelTable("tally", None),
        migrations.AlterModelTable("waitpoint", None),
    ]
