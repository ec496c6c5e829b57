from django.db import migrations

EXECUTION = """
    workflow_id, ready_at, worker, attempt, crashes, waiting_for, waiting_id, expires_at,
    admitted_at, draft, callback_url, callback_due_at, callback_attempts, encrypted_caller_jwt
"""
FILL_EXECUTIONS = f"""
    INSERT INTO workflows_execution (run_id, {EXECUTION})
    SELECT id, {EXECUTION} FROM workflows_run WHERE origin NOT IN ('recorded', 'trace')
"""
FILL_HEADLINES = """
    INSERT INTO workflows_headline (
        run_id, value, band, entry_reference, is_corrected,
        brain_id, workflow_id, version, run_created_at
    )
    SELECT id, grading, band, grading_entry_reference, is_corrected,
        brain_id, workflow_id, version, created_at
    FROM workflows_run WHERE grading IS NOT NULL
"""


class Migration(migrations.Migration):
    dependencies = [("workflows", "0003_execution_and_headline")]

    operations = [migrations.RunSQL([FILL_EXECUTIONS, FILL_HEADLINES], migrations.RunSQL.noop)]
