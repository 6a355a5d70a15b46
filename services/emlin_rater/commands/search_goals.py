"""The goal of a search, from the command's options or from a running game."""

import asyncio
from argparse import Namespace

from pydantic import TypeAdapter, ValidationError

from emlin.cli.as_player import connected
from emlin.contracts.patterns.arenas import DEFAULT_ARENA
from emlin.contracts.patterns.requests import Status
from emlin.contracts.patterns.rules import ListP, Rules, show_runs
from emlin.errors import BadInput
from emlin.sudoku.goals import OUT_OF_REACH, Goal


def known_ers() -> frozenset[int]:
    rules = Rules.standard()
    return rules.list_p.union(rules.list_k)


def _parse_ers(text: str) -> frozenset[int]:
    """Read a list of ERs, in which a range stands for the known ERs within it."""
    ers = frozenset[int]()
    for word in text.replace(",", " ").split() or [text]:
        try:
            some = TypeAdapter(ListP).validate_python(word) & known_ers()
        except ValidationError as error:
            raise BadInput(f"--er: {error.errors()[0]['msg'].removeprefix('Value error, ')}") from None
        if not some:
            raise BadInput(
                f"--er: no puzzle is known to rate {word!r}; the ERs are {show_runs(known_ers(), range(200))}"
            )
        ers |= some
    return ers


class RunningGame:
    """What a player can see of the game that is in play."""

    def __init__(self, options: Namespace) -> None:
        from emlin.client.house_bot import Watcher

        self._options, self.watcher = options, Watcher()
        if not self.refresh():
            raise BadInput("no game is open in that arena; name another with --arena, or wait for the next")

    def refresh(self) -> bool:
        """Read the game's status again. Returns False once the game is over."""
        from emlin.client import Client

        async def look() -> Status | None:
            async with connected(self._options) as connection:
                return await self.watcher.look(Client(connection, self._options.arena or DEFAULT_ARENA))

        return asyncio.run(look()) is not None


def goal_of(options: Namespace, game: RunningGame | None) -> Goal:
    if options.highest and options.all:
        raise BadInput("give either --highest or --all, not both")
    if game:
        goal = game.watcher.goal
    elif options.er is not None:
        goal = Goal(_parse_ers(options.er), only_aims=True)
    else:
        goal = Goal(frozenset({OUT_OF_REACH}) if options.highest else known_ers())
    return goal._replace(
        mode="diamond" if options.diamond else "pearl" if options.pearl else "any",
        keep="all" if options.all else "highest" if options.highest else "best",
    )
