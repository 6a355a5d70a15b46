"""A self-hosted referee for puzzle and bot competitions.

Everything in `emlin.sudoku` can be had from here too, as in `emlin.rate(puzzle)`.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from emlin.sudoku import *  # noqa: F403
else:
    from emlin import sudoku
    from emlin.sudoku import __all__

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(sudoku, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
