"""A picture pasted into an essay reaches the marker and the student, and nothing else does."""

import io
import random
from base64 import b64encode

import pytest
from bs4 import BeautifulSoup
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import from_dict
from PIL import Image

from dmlab.grading.run import inert
from dmlab.kit.display.markdown import markdown_html

_file = io.BytesIO()
Image.new("RGB", (3, 2), "red").save(_file, "PNG")
PICTURE = b64encode(_file.getvalue()).decode()
ADDRESS = f"data:image/png;base64,{PICTURE}"
NAMES = ("image.png", "écran (1).png")


def shown(source):
    """The essay as Formgrader's renderer gives it, and as the feedback page does."""
    cell = from_dict({"source": source, "attachments": {name: {"image/png": PICTURE} for name in NAMES}})
    inert.make_markdown_inert(cell)
    pictures = cell.get("attachments", {})
    formgrader = MarkdownWithMath(renderer=IPythonRenderer(escape=False, attachments=pictures)).render(cell.source)
    return [BeautifulSoup(html, "html.parser") for html in (formgrader, str(markdown_html(cell.source, pictures)))]


PASTED = [
    "![image.png](attachment:image.png)",
    '![my $W$ curve](attachment:image.png "a title")',
    "![](attachment:%C3%A9cran%20(1).png)",
    "![](<attachment:écran (1).png>)",
    f"![curve]({ADDRESS})",
    f"![][image1]\n\n[image1]: <{ADDRESS}>",
    '<img src="attachment:image.png" width="400">',
    "<div><IMG alt='a' data-src=x SRC='attachment:écran (1).png' onerror='alert(1)'/></div>",
    "<img src=attachment:image.png>",
    f'<img src="{ADDRESS}">',
]
NOT_SHOWN = [
    "![](attachment:lost.png)",
    '<img src="attachment:lost.png">',
    "![](data:image/svg+xml;base64,PHN2Zy8+)",
    "![](data:text/html;base64,PGI+)",
    "![](data:image/png;base64,A)",
]
REMOTE = [
    "![](https://example.org/a.png)",
    '<img src="//example.org/a.png">',
    "![][a]\n\n[a]: https://example.org/a.png",
]


@pytest.mark.parametrize("source", PASTED)
def test_a_pasted_picture_is_shown(source):
    for page in shown(f"Before.\n\n{source}\n\nAfter."):
        assert [picture["src"] for picture in page("img")] == [ADDRESS]
        assert PICTURE not in page.text
        assert "After." in page.text


@pytest.mark.parametrize("source", NOT_SHOWN + REMOTE)
def test_any_other_picture_leaves_a_trace(source):
    for page in shown(source):
        assert not page("img")
        assert ("example.org" if source in REMOTE else "A picture is missing here") in str(page)


def test_a_repeated_picture_cannot_swell_the_page(monkeypatch):
    monkeypatch.setattr(inert, "PICTURES_PER_CELL", 3 * len(PICTURE))
    assert [len(page("img")) for page in shown(PASTED[0] * 10)] == [3, 3]


def test_no_mixture_is_remote_or_executable():
    rng = random.Random(0)
    pieces = [*PASTED, *NOT_SHOWN, *REMOTE, *"![]()<>`$\\\"' \n", "![", "](", "<img ", " src=", "attachment:", "\n\n"]
    pieces += ["image.png", "javascript:alert(1)", "<script>", " onerror=alert(1) ", "https://example.org/a"]
    for _essay in range(1500):
        source = "".join(rng.choices(pieces, k=rng.randint(2, 9)))
        for page in shown(source):
            assert all(picture["src"] == ADDRESS for picture in page("img")), source
            assert all(link["href"].startswith(("https://", "attachment:")) for link in page("a")), source
            assert not page("script"), source
            assert {name for tag in page(True) for name in tag.attrs if name.startswith("on")} == set(), source
