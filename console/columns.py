"""The columns of `list_display`, and the table that they make."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from django.contrib import admin
from django.template import Context
from django.urls import reverse
from django.utils.html import conditional_escape, format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from core.text import reveal

# Takes a row. `admin.display` gives it a heading, and `styled` the classes of its cells.
Column = Any

_CLASSES_OF_HEADINGS = ("number", "wide-only", "roomy-only")


def styled(classes: str) -> Callable[[Column], Column]:
    """With the class `row-header`, the column's cells name their rows."""

    def decorate(column: Column) -> Column:
        column.classes = classes
        return column

    return decorate


def field_column(name: str, heading: str, classes: str, show: Callable[[Any], str]) -> Column:
    def cell(row: Any) -> str:
        value = getattr(row, name)
        return "" if value is None else show(value)

    return styled(classes)(admin.display(cell, description=heading))


def template_column(template: str, heading: str, classes: str = "") -> Column:
    """For a cell that depends on who is looking. Its template has the page's context and `row`."""
    column = styled(classes)(admin.display(lambda row: {"row": row}, description=heading))
    column.template = template
    return column


def clipped(length: int) -> Callable[[str], str]:
    return lambda text: reveal(text if len(text) <= length else Truncator(text).chars(length))


def row_link(page: str, name: object, text: str) -> SafeString:
    address = reverse(f"console:{page}", args=[name])
    return format_html('<a class="row-link" href="{}">{}</a>', address, text)


def draw_table(context: Context, columns: Sequence[Column], rows: Iterable[Any], name: str) -> str:
    cells = [_cell_drawer(context, column) for column in columns]
    headings = (
        (
            " ".join(c for c in column.classes.split() if c in _CLASSES_OF_HEADINGS),
            column.short_description,
        )
        for column in columns
    )
    return format_html(
        '<table class="table {}"><thead><tr>{}</tr></thead><tbody>{}</tbody></table>',
        name,
        format_html_join("", '<th class="{}">{}</th>', headings),
        SafeString("".join(f"<tr>{''.join(cell(row) for cell in cells)}</tr>" for row in rows)),
    )


def _cell_drawer(context: Any, column: Column) -> Callable[[Any], str]:
    tag, scope = ("th", ' scope="row"') if "row-header" in column.classes else ("td", "")
    template = hasattr(column, "template") and context.template.engine.get_template(column.template)

    def draw(row: Any) -> str:
        content = column(row)
        if template:
            with context.push(content):
                content = template.render(context)
        return f'<{tag}{scope} class="{column.classes}">{conditional_escape(content)}</{tag}>'

    return draw
