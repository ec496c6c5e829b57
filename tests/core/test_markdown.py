import pytest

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
