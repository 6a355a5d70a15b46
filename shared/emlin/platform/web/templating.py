"""Sets up one Jinja environment for every plug-in's templates. It escapes all that it is given."""

import json
import re
from collections.abc import Mapping
from datetime import datetime
from functools import partial
from importlib import import_module
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, FunctionLoader, StrictUndefined

from emlin.platform.plugins import parts
from emlin.platform.text import counted


def package_folder(package: str, name: str) -> Path:
    return Path(str(import_module(package).__file__)).with_name(name)


def fill_address(address: str, parameters: Mapping[str, object]) -> str:
    """Replace each "{name}" in an address for which there is a value, and leave the others."""
    return re.sub(r"\{(\w+)\}", lambda found: str(parameters.get(found[1]) or found[0]), address)


def _load_template(name: str) -> str:
    """Read a template, and add the filters that it may use. This cannot be done on import: plug-ins import this."""
    folders = []
    for pages in parts("pages"):
        TEMPLATES.filters.update(pages.filters)
        folders.append(package_folder(pages.package, "templates"))
    return FileSystemLoader(folders).get_source(TEMPLATES, name)[0]


def _number(value: int, sign: str = "-") -> str:
    return f"{value:{sign},}".replace("-", "\N{MINUS SIGN}")


def _utc(time: datetime, layout: str = "%Y-%m-%d %H:%M:%S") -> str:
    return time.strftime(layout)


TEMPLATES: Environment = Environment(
    loader=FunctionLoader(_load_template),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters.update(
    number=_number,
    signed=lambda value: _number(value, "+") if value else "0",
    utc=_utc,
    counted=counted,
    fill_address=fill_address,
    segment=partial(quote, safe=""),
    pretty=partial(json.dumps, indent=2, ensure_ascii=False),
)
