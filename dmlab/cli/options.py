"""The options that several commands share."""

from enum import StrEnum
from typing import Annotated

from typer import Option

from dmlab.locale import LANGUAGES, SOURCE_LANGUAGE

Language = StrEnum("Language", {code: code for code in LANGUAGES})  # type: ignore[misc]
DEFAULT_LANGUAGE = Language(SOURCE_LANGUAGE)
Lang = Annotated[Language, Option(help="The language of the notebooks, pages and messages.")]
