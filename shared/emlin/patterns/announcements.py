"""Writing the referee's posts. Each public function gives the events that announce one thing."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from emlin.contracts.patterns.game import Announced, GameClosed, Phase, Score
from emlin.contracts.patterns.puzzles import Claim
from emlin.contracts.patterns.rules import Rules, show_runs
from emlin.contracts.patterns.venue import Cause
from emlin.patterns import clock
from emlin.patterns.extras import Extra
from emlin.patterns.game import Game
from emlin.patterns.grammar import write_grid
from emlin.patterns.layout import clock_time, compose, plain
from emlin.patterns.scoring import (
    is_charged_as_edited,
    open_ratings,
    points_of,
    rare_ratings,
    scores_of,
    winners_of,
)
from emlin.patterns.series import Series
from emlin.patterns.table import ACCEPTED, Ruling, in_words
from emlin.platform.text import columns, counted
from emlin.sudoku.rating import show_tenths

PLAYERS_SHOWN_MAX = 200  # In any table of scores but the final one.
WINNERS_NAMED_MAX = 10

ADVICE: dict[Cause, str] = {
    "no-code-block": "put the grid and its rating inside one code block",
    "styled": "leave out size, colour and other styles",
    "one-line": "write the puzzle as nine rows",
    "no-rating": "add ED= and the three ratings inside the code block",
    "several-ratings": "give one label, followed by all three ratings",
    "bad-rating": "write the rating as in ED=9.2/9.2/3.4",
    "bad-grid": "write nine rows of nine cells",
    "extra-text": "keep other text out of the code block",
}


class Remark(NamedTuple):
    """One line of a notice."""

    post: str
    name: str
    at: datetime
    text: str


def start(game: Game) -> list[Announced]:
    rules = game.rules
    lines = [f"Game {game.number:04} opens at {_utc(game.opens_at, rules)}."]
    return _state_post(game, "start", [*lines, f"{plain(rules.title)}, rules {plain(rules.version)}."])


def opening(game: Game) -> list[Announced]:
    deal = game.table.deal
    waits = game.rules.wait_submit and not game.rules.is_lightning(game.number)
    wait = f"Wait {in_words(game.rules.wait_submit)}, and for another player," if waits else "Wait for another player"
    about = f"Dealer: {_name(game, deal.dealer)}. {deal.facts.clues} clues, symmetry order {deal.facts.symmetry}."
    return _state_post(game, "open", [f"{about} {wait} between your entries."], [write_grid(deal), "", deal.grid])


def reopening(game: Game) -> list[Announced]:
    entry = game.table.last_accepted
    return _state_post(game, "open", [f"Entry {entry.ordinal}, by {_name(game, entry.player)}, has reopened play."])


def idling(game: Game) -> list[Announced]:
    quiet = f"Nothing accepted since {_utc(game.table.last_accepted.at, game.rules)}."
    return _state_post(game, "idle", [f"{quiet} The game closes at {_due(game)} unless an entry is accepted."])


def closing(game: Game, closed: GameClosed) -> list[Announced]:
    rules = game.rules
    why = {
        "idle": f"{in_words(rules.wait_idle + rules.wait_closed)} without an accepted entry",
        "resignations": "all the active players but one have resigned",
        "host": f"by order of the host ({plain(game.close_order.reason) if game.close_order else ''})",
    }[closed.reason]
    lines = [f"Closed at {_utc(closed.at, rules)}: {why}. {_winners(game, 'Preliminary winner')}", _tally_times(game)]
    return _state_post(game, "closed", lines, _standings(game))


def final(game: Game) -> list[Announced]:
    entries = (
        _listed(game, ruling.puzzle, ruling.ordinal, _mark(game, ruling), ruling.player)
        for ruling in game.table.rulings.values()
        if ruling.ordinal
    )
    reported = ((game.more.counted[canonical], number) for canonical, number in game.more.numbers.items())
    extras = (_listed(game, extra.puzzle, number, "+", extra.player) for extra, number in reported)
    listing = [*_score_table(scores_of(game)), "", *entries, *extras]
    return _state_post(game, "final", [_summary(game, len(game.more.numbers))], listing)


def amendment(game: Game, added: Sequence[Extra]) -> list[Announced]:
    heading = game.rules.control_line(f"game {game.number:04} amendment")
    listed = (_listed(game, extra.puzzle, extra.ordinal, "+", extra.player) for extra in added)
    tables = [*_leaders(game), *([""] if added else []), *listed]
    texts = compose(heading, [_summary(game, len(game.more.counted))], tables)
    return [Announced(game=game.number, kind="amendment", text=text) for text in texts]


def status(series: Series) -> list[Announced]:
    if not (game := series.game):
        return _general(series, "status", "status", ["No game has started yet."])
    heading = f"game {game.number:04} status"
    if game.phase == "start":
        return _general(series, "status", heading, [f"Game {game.number:04} opens at {_due(game)}."])
    table = game.table
    so_far = f"{counted(table.entries, 'entry', 'entries')}, the last by {_name(game, table.last_entry.player)}."
    line = f"{game.phase.capitalize()}. {so_far} {_next_change(game)}"
    return _general(series, "status", heading, [line], _standings(game))


def patterns(series: Series) -> list[Announced]:
    rules = series.rules
    lines = [
        f"{each.deal.grid} # {each.game:04} {each.deal.facts.clues} {each.deal.facts.symmetry} "
        + plain(each.deal.dealer_name or rules.daemon)
        for each in series.dealt
    ]
    return _general(series, "patterns", "patterns list", [] if lines else ["No pattern has been dealt yet."], lines)


def adjustment(series: Series, rows: Sequence[tuple[Ruling, str]]) -> list[Announced]:
    game = series.current
    table: list[Sequence[object]] = [("entry", "posted (UTC)", "player", "points", "reason")]
    for ruling, reason in rows:
        posted = clock_time(ruling.at, game.rules)
        table.append((ruling.ordinal or "-", posted, _name(game, ruling.player), points_of(game, ruling), reason))
    posts = [ruling.post for ruling, _ in rows]
    return _general(series, "adjustment", "adjustment", [], columns("><<><", table), posts)


def notice(series: Series, remarks: Sequence[Remark], details: Sequence[str] = ()) -> list[Announced]:
    lines = [f"{plain(remark.name)}, {_utc(remark.at, series.rules)}: {remark.text}" for remark in remarks]
    return _general(series, "notice", "notice", lines, details, [remark.post for remark in remarks])


def host_notice(series: Series, deed: str, reason: str) -> list[Announced]:
    return _general(series, "notice", "notice", [f"The host {deed}. Reason: {plain(reason)}"])


def _general(
    series: Series,
    kind: Literal["adjustment", "notice", "status", "patterns"],
    heading: str,
    prose: Sequence[str],
    code: Sequence[str] = (),
    posts: Sequence[str] = (),
) -> list[Announced]:
    number = series.game.number if series.game else None
    texts = compose(series.rules.control_line(heading), prose, code)
    # Naming every post of a sweeping revision could outgrow an event; each has its own EntryRuled anyway.
    return [Announced(game=number, kind=kind, text=text, posts=tuple(posts[:100])) for text in texts]


def _state_post(game: Game, phase: Phase, prose: Sequence[str], code: Sequence[str] = ()) -> list[Announced]:
    lightning = " LIGHTNING" if phase in ("start", "open") and game.rules.is_lightning(game.number) else ""
    texts = compose(game.rules.control_line(f"game {game.number:04} {phase}{lightning}"), prose, code)
    change = game.change if game.in_play else None
    return [Announced(game=game.number, kind=phase, text=text, change=change) for text in texts]


def _name(game: Game, player: str | None) -> str:
    return plain(game.name_of(player))


def _utc(time: datetime, rules: Rules) -> str:
    return f"{clock_time(time, rules)} UTC"


def _due(game: Game) -> str:
    deadline = clock.scheduled(game)
    assert deadline
    return _utc(deadline.at, game.rules)


def _next_change(game: Game) -> str:
    match game.phase:
        case "open" if not clock.scheduled(game):
            return f"It cannot go idle before {game.rules.idle_entries} entries are accepted."
        case "open" | "idle":
            return f"{'Idle' if game.phase == 'open' else 'Closes'} at {_due(game)} unless an entry is accepted."
        case "closed":
            return _tally_times(game)
    return _winners(game, "Winner")


def _tally_times(game: Game) -> str:
    day, time = clock_time(clock.next_start(game), game.rules).split()
    until = time if _due(game).startswith(day) else f"{day} {time}"
    return f"Final tally at {_due(game)}. Extra puzzles are welcome until {until}."


def _winners(game: Game, title: str) -> str:
    scores = scores_of(game)
    if not (winners := winners_of(game, scores)):
        return "Nobody played."
    top = next(score.score for score in scores if score.player == winners[0])
    names = [_name(game, winner) for winner in winners[:WINNERS_NAMED_MAX]]
    if others := len(winners) - len(names):
        names.append(counted(others, "other"))
    return f"{title}{'s' * (len(winners) > 1)}: {' and '.join(names)}, {top}."


def _summary(game: Game, extras: int) -> str:
    puzzles = f"{counted(game.table.entries, 'entry', 'entries')}, {extras} more"
    return f"{_winners(game, 'Winner')} Dealer: {_name(game, game.table.deal.dealer)}. {puzzles}."


def _standings(game: Game) -> list[str]:
    rules = game.rules
    holders: list[Sequence[object]] = [(f"{plain(rules.rating):>14}", "entry", "player")]
    for _, holder in sorted(game.table.holders.items()):
        doubt = "" if game.is_rated(holder.puzzle) else "?"
        holders.append((f"{holder.puzzle.rating}{doubt}", holder.ordinal, _name(game, holder.player)))
    rare = " ".join(f"{show_tenths(er)} ({'k' if er in rules.list_k else 'u'})" for er in rare_ratings(game))
    lists = [f"open: {show_runs(open_ratings(game), rules.list_p) or 'none'}", f"rare: {rare or 'none'}"]
    return [*columns(">><", holders), "", *_leaders(game), "", *lists]


def _leaders(game: Game) -> list[str]:
    scores = scores_of(game)
    others = len(scores) - PLAYERS_SHOWN_MAX
    return [*_score_table(scores[:PLAYERS_SHOWN_MAX]), *([f"and {counted(others, 'other')}"] if others > 0 else [])]


def _score_table(scores: Iterable[Score]) -> list[str]:
    rows = [(plain(score.name), score.score, ", ".join(score.notes)) for score in scores]
    return columns("<><", [("player", "score", "notes"), *rows])


def _mark(game: Game, ruling: Ruling) -> str:
    if ruling.outcome not in ACCEPTED:
        return "x"
    return "e" if is_charged_as_edited(game, ruling) else "t" if ruling.outcome == "trumped" else "-"


def _listed(game: Game, claim: Claim, ordinal: int, mark: str, player: str | None) -> str:
    """Write one line of the final listing. Players' tools read its columns by position."""
    return f"{claim.grid} #{ordinal:>4} {claim.rating!s:>14} {mark} {_name(game, player)}"
