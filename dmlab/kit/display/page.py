"""Self-contained HTML pages. Everything put into a template is escaped unless it is marked safe."""

from base64 import b64encode
from functools import cache
from typing import TYPE_CHECKING, Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from dmlab.kit.display.text import UNSEEN
from dmlab.locale import _, language, ngettext

if TYPE_CHECKING:
    from dmlab.kit.display.picture import Picture


@cache
def _environment(package: str) -> Environment:
    loader = ChoiceLoader([PackageLoader(package), PackageLoader("dmlab.kit.display")])
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


def render(package: str, template: str, /, **values: Any) -> str:
    """Fill a template from the `templates` folder of a package. It may extend page.html and call `_` and `image`."""
    tools = {"_": _, "ngettext": ngettext, "image": image, "unseen": UNSEEN}
    return _environment(package).get_template(template).render(language=language(), **tools, **values)


def image(picture: "Picture") -> Markup:
    """A figure, embedded in the page."""
    tag = Markup('<img class="figure" alt="{}" src="data:image/png;base64,{}">')
    return tag.format(_(picture.description), b64encode(picture.png(dpi=150)).decode())
