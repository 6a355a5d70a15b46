"""An arena's run of games: the scorer's whole state."""

from dataclasses import dataclass, replace

from emlin.contracts.base import Event
from emlin.contracts.patterns.game import (
    SERIES_STREAM,
    DealHeld,
    DealRequested,
    GameEvent,
    GameStarted,
    PatternDealt,
    RejudgeEnded,
    RejudgeProposed,
    RulesAdopted,
    game_stream,
    private_game_stream,
)
from emlin.contracts.patterns.puzzles import Deal
from emlin.contracts.patterns.rules import Rules
from emlin.patterns.game import Game, evolve_game


@dataclass(frozen=True)
class Series:
    next_rules: Rules
    game: Game | None = None
    wanted: DealRequested | None = None  # The next game, from when its deal is asked for until it starts.
    held: Deal | None = None
    rejudge: RejudgeProposed | None = None
    dealt: tuple[PatternDealt, ...] = ()

    @property
    def rules(self) -> Rules:
        return self.game.rules if self.game else self.next_rules

    @property
    def current(self) -> Game:
        assert self.game, "no game has started"
        return self.game


NEW_SERIES = Series(Rules.standard())


def evolve(series: Series, event: Event) -> Series:
    match event:
        case GameEvent():
            return replace(series, game=evolve_game(series.current, event))
        case RulesAdopted(rules=rules):
            return replace(series, next_rules=rules)
        case DealRequested():
            return replace(series, wanted=event, held=None, rejudge=None)
        case RejudgeProposed():
            return replace(series, rejudge=event)
        case RejudgeEnded():
            return replace(series, rejudge=None)
        case DealHeld(deal=deal):
            return replace(series, held=deal)
        case GameStarted(game=number, rules=rules, opens_at=opens_at, at=at):
            return replace(series, wanted=None, game=Game(number, rules, opens_at, "start", at))
        case PatternDealt():
            return replace(series, held=None, dealt=(*series.dealt, event))
    return series


def streams(series: Series) -> list[str]:
    """Name the streams that the state is folded from. Earlier games' are not read, so loading does not slow."""
    names = [SERIES_STREAM]
    if series.game:
        names.append(game_stream(series.game.number))
    if number := series.wanted.game if series.wanted else series.game and series.game.number:
        names.append(private_game_stream(number))
    return names
