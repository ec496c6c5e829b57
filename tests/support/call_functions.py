"""Calls functions beside a running server, without a new process for each. See `Server.call`."""

import gc
import json
import os
import sys
import traceback

import django
from django.db import connection
from django.utils.module_loading import import_string

gc.set_threshold(50_000)
os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
django.setup()

for line in sys.stdin:
    function, arguments = json.loads(line)
    if connection.connection and not connection.is_usable():  # the test restarted the database
        connection.close()
    try:
        answer = {"result": import_string(function)(**arguments)}
    except Exception:
        answer = {"error": traceback.format_exc()}
    print(json.dumps(answer, default=str), flush=True)
