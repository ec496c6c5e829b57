"""The production settings, on a throwaway data folder and with no way to a real provider."""

import atexit
import gc
import os
import shutil
import tempfile

# At Python's usual threshold, collecting takes as long as importing itself.
gc.set_threshold(50_000)
atexit.register(gc.freeze)

os.environ["SIGNALBOX_DATA"] = tempfile.mkdtemp(prefix="signalbox-tests-")
atexit.register(shutil.rmtree, os.environ["SIGNALBOX_DATA"], ignore_errors=True)
os.environ["SIGNALBOX_PRIVATE_HOSTS"] = "127.0.0.1"
for _name in list(os.environ):
    if _name.startswith(("ANTHROPIC_", "OPENAI_", "XAI_", "DEFAULT_LLM_MODEL", "SIGNALBOX_PUBLIC")):
        del os.environ[_name]

from config.settings import *  # noqa: E402, F403
from config.settings import DATA_FOLDER, DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, so that racing threads each get a real connection.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_FOLDER / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
else:
    # A test is one transaction, and may spend a long time in it importing a provider's library.
    del DATABASES["default"]["IDLE_IN_TRANSACTION_TIMEOUT"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
