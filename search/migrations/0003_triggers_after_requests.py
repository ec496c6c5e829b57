from django.db import migrations

from search import triggers


class Migration(migrations.Migration):
    dependencies = [
        ("feed", "0003_drop_approvals"),
        ("inbox", "0004_drop_own_approval"),
        ("search", "0002_terms_and_triggers"),
    ]

    operations = [migrations.RunPython(lambda apps, _: triggers.install(apps))]
