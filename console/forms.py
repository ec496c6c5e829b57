"""Forms only collect what was typed. The operation checks it, and its refusal is shown in place."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from django.forms import BaseForm, CharField, Form, Textarea
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict

from console.views import Page
from core.errors import Conflict, Invalid


class ProseField(CharField):
    """Several lines of text, without the carriage returns that browsers add."""

    def __init__(self, *, rows: int, autofocus: bool = False, **options: Any) -> None:
        super().__init__(widget=Textarea({"rows": rows, "autofocus": autofocus}), **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


@contextmanager
def refusals_shown_on(form: BaseForm) -> Iterator[None]:
    try:
        yield
    except Invalid as refusal:
        if refusal.field in form.fields:
            form.add_error(refusal.field, refusal.message)
        else:
            form.add_error(None, str(refusal))
    except Conflict as refusal:
        form.add_error(None, refusal.message)


class FormPage(Page):
    """A page with one form, which keeps what was typed when it is refused."""

    form_class: ClassVar[type[Form]]
    template_name: ClassVar[str]
    title: ClassVar[str] = ""

    def get_form(self, data: QueryDict | None = None) -> Form:
        return self.form_class(data)

    def get_context(self) -> dict[str, Any]:
        return {}

    def submit(self, *args: Any, **typed: Any) -> str | HttpResponse:
        """Do it, and give the address to go to next, or a response."""
        raise NotImplementedError

    def show(self, form: Form | None = None, **context: Any) -> HttpResponse:
        context = {"title": self.title, **self.get_context(), **context}
        return self.render(self.template_name, form=form or self.get_form(), **context)

    def get(self, request: HttpRequest, **_: str) -> HttpResponse:
        return self.show()

    def post(self, request: HttpRequest, **_: str) -> HttpResponse:
        form = self.get_form(request.POST)
        if form.is_valid():
            with refusals_shown_on(form):
                outcome = self.submit(**form.cleaned_data)
                return HttpResponseRedirect(outcome) if isinstance(outcome, str) else outcome
        return self.show(form, status=400)
