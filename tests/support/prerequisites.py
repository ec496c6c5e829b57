"""What some tests need that a checkout does not bring."""

import os

import pytest


def missing(advice):
    """Skip the test, except in CI, where a skip would go unnoticed."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(advice)
