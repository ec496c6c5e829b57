from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("traces", "0001_initial"), ("workflows", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.DeleteModel("modelresponse"),
                migrations.DeleteModel("score"),
                migrations.DeleteModel("spanbatch"),
                migrations.DeleteModel("trace"),
            ]
        ),
    ]
