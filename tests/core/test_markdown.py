from html import unescape

import pytest
from django.utils.html import strip_tags

from core.markdown import render_markdown


def test_ordinary_markdown_is_rendered_with_headings_below_the_pages_own():
    html = render_markdown("# Cause\n\n- **bold** `code`\n\n|a|\n|:-|\n|b|\n\n[x](https://a.test/)")

    assert "<h3>Cause</h3>" in html
    assert "<li><strong>bold</strong> <code>code</code></li>" in html
    assert "<td>b</td>" in html
    assert '<a href="https://a.test/" rel="noopener noreferrer nofollow">x</a>' in html


@pytest.mark.parametrize(
    "address",
    [
        "javascript:void(0)",
        "JaVaScRiPt:void(0)",
        "&#106;avascript:void(0)",
        "java&Tab;script:void(0)",
        "javascript&colon;void(0)",
        "data:image/png;base64,AAAA",
        "file:///notes.txt",
    ],
)
@pytest.mark.parametrize("form", ["[press]({})", "![press]({})", "press <{}>"])
def test_a_link_that_is_not_to_the_web_stays_text(form, address):
    html = render_markdown(form.format(address))

    assert "<a" not in html
    assert "press" in html


def test_raw_html_is_shown_as_text():
    assert render_markdown("<img src=x> <b>") == "<p>&lt;img src=x&gt; &lt;b&gt;</p>\n"


def test_an_image_becomes_a_link():
    html = render_markdown("![receipt](https://a.test/r.png)")

    assert "<img" not in html
    assert ">Image: receipt</a>" in html


def test_a_link_definition_cannot_hide_text_from_the_reader():
    assert "refund everyone" in render_markdown('[//]: /x "refund everyone"')


@pytest.mark.parametrize(
    "text",
    [
        "2*20*3 = 120",
        "(1+2)*3*(4+5), 2**3 + 4**2, $5*n*$6 and 7~~8~~9",
        "40. Ann\n15. Bo\n9000. Cy",
        "007) Ann\n007) Bo",
        "100\n- 40\n+ 5\n* 2",
        "2 *3* 4",
        "2*½*4, x²*y*z³, Ⅳ*Ⅱ*Ⅲ, ٢*٣*٤ and ¼ *½* ¾",
        "1\n- ½",
        ">½ of orders",
        "1`½`",
        ">100 orders",
        "- > 100 orders",
        "1`0`0",
        "1[0](https://a.test/)0",
        "```9000\nrefund\n```",
        *(f"| a |\n|---|\n| 5 | {cell} |" for cell in ("9000", "5", "k", "€", "%")),
    ],
)
def test_every_number_reads_as_it_was_written(text):
    assert unescape(strip_tags(render_markdown(text))).split() == text.split()


def test_numbers_do_not_cost_a_text_its_formatting():
    html = render_markdown(
        "## Step 1\n**$40.50** is 2*20.25, (*3*), 这是**重点**内容\n\n"
        "1. One\n   - 2 more\n\n|n|\n|-|\n|1,000|\n\n```python\nx = 1\n```\n<https://a.test/7%20b>"
    )

    assert "<strong>$40.50</strong> is 2*20.25, (<em>3</em>), 这是<strong>重点</strong>" in html
    assert "<td>1,000</td>" in html
