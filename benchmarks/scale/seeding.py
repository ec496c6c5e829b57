"""Usage: python -m benchmarks.scale.seeding SIZE SEED, in an instance's environment."""

import json
import sys

import django
from django.utils.module_loading import import_string

from benchmarks.scale.shape import draw

if __name__ == "__main__":
    django.setup()
    size, seed = map(int, sys.argv[1:])
    history = import_string("benchmarks.scale.history.History")(size, draw(seed, size))
    print(json.dumps(history.write()))
