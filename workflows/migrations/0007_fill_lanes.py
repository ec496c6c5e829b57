from django.apps.registry import Apps
from django.db import migrations


def fill_lanes(apps: Apps, _: object) -> None:
    unfinished = apps.get_model("workflows", "Execution").objects.filter(run__completed_at=None)
    unfinished.filter(run__origin="chat").update(lane="attended")
    unfinished.filter(run__origin="eval").update(lane="eval")


class Migration(migrations.Migration):
    dependencies = [("workflows", "0006_lanes")]

    operations = [migrations.RunPython(fill_lanes)]
