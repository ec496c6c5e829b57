"""Opt-in: set REAL_MODEL_URL to a server that speaks Chat Completions and can call tools."""

import os

import pytest

from tests.support.server import eventually
from tests.support.tenants import workflow

# Without `{{run.telemetry}}`, so that a very small model will do: given JSON, one just copies it.
INSTRUCTIONS = """In run {{run.reference}}, a customer asked how long a refund takes and was told.
To evaluate a run, call the tool set_run_grading with its run_reference and a grading from 0 to 100.
Answer only with the tool call.
"""


@pytest.mark.skipif("REAL_MODEL_URL" not in os.environ, reason="REAL_MODEL_URL is not set")
@pytest.mark.soak
@pytest.mark.timeout(900)
def test_a_real_model_grades_a_run(own_server):
    own_server.environment |= {
        "OPENAI_BASE_URL": os.environ["REAL_MODEL_URL"],
        "DEFAULT_LLM_MODEL": f"openai/{os.environ.get('REAL_MODEL_NAME', 'local')}",
    }
    files = workflow("SUPPORT", "Refunds take five working days.") | workflow(
        "GRADE",
        INSTRUCTIONS,
        model="anthropic/claude-sonnet-5-6",
        type="TRIGGERED",
        trigger="workflowrun:complete",
        trigger_mode="automatic",
        tools=["set_run_grading"],
        output_tokens=128,
        max_turns=2,
    )
    with own_server.start().tenant(files).http() as http:
        question = {"inputMessage": "How long does a refund take?"}
        run = http.post("/workflows/SUPPORT/run/async", json=question).json()["runId"]

        def finished_evals():
            evals = http.get("/runs?workflow=GRADE").json()
            return [each for each in evals if each["status"] in ("Completed", "Failed")]

        (judging,) = eventually(finished_evals, seconds=800)
        telemetry = http.get(f"/runs/{judging['id']}/telemetry").json()
        grade = http.get(f"/runs/{run}").json()["grading"]
    print(f"Graded {grade}. The eval: {telemetry}")
    assert grade in range(101)
    assert telemetry["totals"]["gen_ai.usage.output_tokens"] > 0
