"""Forms only collect what was typed. The operation checks it, and its refusal is shown in place."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from django.forms import BaseForm, CharField, Form, Textarea
from django.http import HttpRequest, HttpResponse

from console.views import Page, show_on_form
from core.errors import Conflict, Invalid


class ProseField(CharField):
    """Several lines of text, without the carriage returns that browsers add."""

    def __init__(self, *, rows: int, **options: Any) -> None:
        super().__init__(widget=Textarea({"rows": rows}), **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


@contextmanager
def refusals_shown_on(form: BaseForm) -> Iterator[None]:
    try:
        yield
    except Invalid as refusal:
        show_on_form(form, refusal)
    except Conflict as refusal:
        form.add_error(None, refusal.message)


class FormPage(Page):
    """A page with one form, which keeps what was typed when it is refused."""

    form_class: ClassVar[type[Form]]

    def show(self, form: Form, **context: Any) -> HttpResponse:
        raise NotImplementedError

    def submit(self, *args: Any, **typed: Any) -> HttpResponse:
        raise NotImplementedError

    def blank_form(self) -> Form:
        return self.form_class()

    def get(self, request: HttpRequest, **_: str) -> HttpResponse:
        return self.show(self.blank_form())

    def post(self, request: HttpRequest, **_: str) -> HttpResponse:
        form = self.form_class(request.POST)
        if form.is_valid():
            with refusals_shown_on(form):
                return self.submit(**form.cleaned_data)
        return self.show(form, status=400)
