from django.http import HttpRequest, HttpResponse

from console.views import Page
from engine.jobs.heartbeats import worker_is_alive


class Home(Page):
    section = "home"

    def get(self, request: HttpRequest) -> HttpResponse:
        return self.render(
            "console/home/home.html", title=self.brain.name, worker_is_alive=worker_is_alive()
        )
