from django import template
from django.forms import BaseForm

register = template.Library()


@register.filter
def in_house_style(form: BaseForm) -> BaseForm:
    """allauth capitalises every word of a label, and repeats it inside the field."""
    for field in form:
        field.label = field.label.capitalize()
        field.field.widget.attrs.pop("placeholder", None)
    return form
