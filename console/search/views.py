from django.http import HttpRequest, HttpResponse

from console.views import Page


class Search(Page):
    def get(self, request: HttpRequest) -> HttpResponse:
        words = request.GET.get("q", "")
        return self.render("console/layout.html", title="Search", search_words=words)
