from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("worker", "0001_initial")]

    operations = [
        migrations.AlterModelTable("heartbeat", None),
    ]
