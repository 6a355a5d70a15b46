"""The rater service: rating, searching and group-puzzle jobs, and the puzzle tools."""

from emlin.platform.plugins import Plugin

_TOOLS = {
    "rate": "rate puzzles exactly as Sudoku Explainer does",
    "explain": "print a puzzle's solving path",
    "check": "say whether puzzles are valid, minimal, symmetric and singles-only",
    "canon": "print the minlex form of puzzles or of their patterns",
    "search": "find puzzles on a pattern: all near some seeds, or those of wanted ratings",
    "deal": "compose a deal, or judge one and its pattern",
    "groups": "check, solve and trim puzzles made of any cells and groups",
}

PLUGIN = Plugin(
    service="emlin_rater.service:serve",
    contracts=("emlin.contracts.sudoku", "emlin.contracts.groups"),
    calls="emlin.contracts.groups.requests:CALLS",
    requests="emlin_rater.requests:GroupsHandler",
    commands=tuple(
        (name, "sudoku tools", summary, f"emlin_rater.commands.{name}:command") for name, summary in _TOOLS.items()
    ),
    pages="emlin_rater.pages:PAGES",
    settings="emlin_rater.settings:RaterSettings",
)
