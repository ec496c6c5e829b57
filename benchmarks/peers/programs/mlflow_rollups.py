"""Does now what MLflow's nightly job would: build the daily rollups of the database at a URL."""

import sys

import sqlalchemy
from mlflow.store.db.trace_rollups import run_sql_trace_rollups

print(run_sql_trace_rollups(sqlalchemy.create_engine(sys.argv[1])))
