"""The rater service: rating, searching and group-puzzle jobs, and the puzzle tools."""

from emlin.platform.plugins import Plugin

PLUGIN = Plugin(
    service="emlin_rater.service:serve",
    contracts=("emlin.contracts.sudoku", "emlin.contracts.groups"),
    calls="emlin.contracts.groups.requests:CALLS",
    requests="emlin_rater.requests:GroupsHandler",
    commands=(
        ("rate", "sudoku tools", "rate puzzles exactly as Sudoku Explainer does", "emlin_rater.commands.rate:command"),
        ("explain", "sudoku tools", "print a puzzle's solving path", "emlin_rater.commands.explain:command"),
        (
            "check",
            "sudoku tools",
            "say whether puzzles are valid, minimal, symmetric and singles-only",
            "emlin_rater.commands.check:command",
        ),
        (
            "canon",
            "sudoku tools",
            "print the minlex form of puzzles or of their patterns",
            "emlin_rater.commands.canon:command",
        ),
        (
            "search",
            "sudoku tools",
            "find puzzles on a pattern: all near some seeds, or those of wanted ratings",
            "emlin_rater.commands.search:command",
        ),
        ("deal", "sudoku tools", "compose a deal, or judge one and its pattern", "emlin_rater.commands.deal:command"),
        (
            "groups",
            "sudoku tools",
            "check, solve and trim puzzles made of any cells and groups",
            "emlin_rater.commands.groups:command",
        ),
    ),
    pages="emlin_rater.pages:PAGES",
    settings="emlin_rater.settings:RaterSettings",
)
