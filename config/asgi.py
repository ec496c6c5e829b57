"""The ASGI application. `serve` runs it, and so can any ASGI server."""

import os

from django.core.wsgi import get_wsgi_application

os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
views = get_wsgi_application()

from config.front import Front  # noqa: E402  # it imports models, so Django must be set up first

application = Front(views)
