"""What differs between two judgings of one game."""

from collections.abc import Iterator

from emlin.contracts.base import Model
from emlin.patterns.game import Game
from emlin.patterns.layout import plain
from emlin.patterns.scoring import points_of, scores_of, winners_of
from emlin.platform.text import columns


class Difference(Model):
    of: str
    before: str
    after: str


def differences(before: Game, after: Game) -> list[Difference]:
    old, new = dict(_findings(before)), dict(_findings(after))
    pairs = ((subject, old.get(subject, "nothing"), new.get(subject, "nothing")) for subject in old | new)
    return [Difference(of=subject, before=was, after=now) for subject, was, now in pairs if was != now]


def show_differences(found: list[Difference]) -> list[str]:
    rows = [(plain(each.of), plain(each.before), plain(each.after)) for each in found]
    return columns("<<<", [("", "before", "after"), *rows]) if rows else ["Nothing changes."]


def _findings(game: Game) -> Iterator[tuple[str, str]]:
    scores = scores_of(game)
    yield "winner", " and ".join(map(game.name_of, winners_of(game, scores)))
    for score in scores:
        yield f"score of {score.player}", str(score.score)
    for ruling in game.table.rulings.values():
        entry = f"entry {ruling.ordinal}, " if ruling.ordinal else ""
        yield f"post {ruling.post}", f"{entry}{ruling.outcome}, {points_of(game, ruling)} points"
    yield "extra puzzles", str(len(game.extras.good))
