"""The options that several commands share."""

from enum import StrEnum
from typing import Annotated

from typer import Option


class Language(StrEnum):
    en = "en"
    fr = "fr"


Lang = Annotated[Language, Option(help="The language of the notebooks, pages and messages.")]
