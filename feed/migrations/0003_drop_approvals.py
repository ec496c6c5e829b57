from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("feed", "0002_table_names"), ("inbox", "0003_move_approvals")]

    operations = [migrations.DeleteModel("Waitpoint"), migrations.DeleteModel("Credential")]
