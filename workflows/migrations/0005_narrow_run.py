from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("workflows", "0004_fill_execution_and_headline")]

    operations = [
        migrations.RemoveIndex(model_name="run", name="runs_by_band"),
        migrations.RemoveIndex(model_name="run", name="runs_graded"),
        migrations.RemoveIndex(model_name="run", name="runs_corrected"),
        migrations.RemoveIndex(model_name="run", name="runs_ready"),
        migrations.RemoveIndex(model_name="run", name="runs_of_worker"),
        migrations.RemoveIndex(model_name="run", name="runs_waiting"),
        migrations.RemoveIndex(model_name="run", name="runs_expiring"),
        migrations.RemoveIndex(model_name="run", name="runs_admitted"),
        migrations.RemoveIndex(model_name="run", name="runs_calling_back"),
        migrations.RemoveField(model_name="run", name="admitted_at"),
        migrations.RemoveField(model_name="run", name="attempt"),
        migrations.RemoveField(model_name="run", name="band"),
        migrations.RemoveField(model_name="run", name="callback_attempts"),
        migrations.RemoveField(model_name="run", name="callback_due_at"),
        migrations.RemoveField(model_name="run", name="callback_url"),
        migrations.RemoveField(model_name="run", name="crashes"),
        migrations.RemoveField(model_name="run", name="draft"),
        migrations.RemoveField(model_name="run", name="encrypted_caller_jwt"),
        migrations.RemoveField(model_name="run", name="expires_at"),
        migrations.RemoveField(model_name="run", name="grading"),
        migrations.RemoveField(model_name="run", name="grading_entry_reference"),
        migrations.RemoveField(model_name="run", name="is_corrected"),
        migrations.RemoveField(model_name="run", name="ready_at"),
        migrations.RemoveField(model_name="run", name="waiting_for"),
        migrations.RemoveField(model_name="run", name="waiting_id"),
        migrations.RemoveField(model_name="run", name="worker"),
    ]
