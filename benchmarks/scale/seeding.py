"""Usage: python -m benchmarks.scale.seeding SIZE, in an instance's environment."""

import json
import sys

import django
from django.utils.module_loading import import_string

if __name__ == "__main__":
    django.setup()
    print(json.dumps(import_string("benchmarks.scale.history.History")(int(sys.argv[1])).write()))
