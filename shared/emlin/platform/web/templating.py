"""The templates, which escape everything that they are given."""

import json
from datetime import datetime
from functools import partial
from pathlib import Path
from urllib.parse import quote

from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PackageLoader, StrictUndefined

from emlin.platform.text import counted


def _number(value: int, sign: str = "-") -> str:
    return f"{value:{sign},}".replace("-", "\N{MINUS SIGN}")


def _utc(time: datetime, layout: str = "%Y-%m-%d %H:%M:%S") -> str:
    return time.strftime(layout)


TEMPLATES = Environment(
    loader=ChoiceLoader(
        [
            PackageLoader("emlin_web"),
            *(
                FileSystemLoader(f"{Path(__file__).parents[4]}/services/emlin_{each}/pages/templates")
                for each in ("scorer", "rater", "tournament_runner", "replay_fitter", "trial_runner")
            ),
        ]
    ),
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
    segment=partial(quote, safe=""),
    pretty=partial(json.dumps, indent=2, ensure_ascii=False),
)
