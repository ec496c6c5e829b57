"""Signalbox beside Arize Phoenix, MLflow and Prefect, each through its HTTP API."""
