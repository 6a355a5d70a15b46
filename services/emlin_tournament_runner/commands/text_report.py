"""Formats a tournament's results for the terminal."""

from collections import Counter
from collections.abc import Sequence

from emlin.contracts.quadrature.events import ABANDONED
from emlin.platform.text import columns
from emlin.quadrature.protocol import excerpt
from emlin.quadrature.report import DuelReport, MatchReport, Report, Standing, cross_table

CROSS_TABLE_BOTS_MAX = 16
GAMES_LISTED_MAX = 200


def format_report(report: Report) -> str:
    heading = f"{report.tournament}: {report.state}, {len(report.games)} games, seed {report.conditions.seed}"
    parts = [f"{heading}. {report.credit}", _games(report)]
    parts += [_cross_table(report, round) for round in range(1, report.rounds + 1) if not report.duel]
    parts += [_standings(report), _notes(report), _duel(report.duel, report) if report.duel else ""]
    return "\n\n".join(filter(None, parts))


def _games(report: Report) -> str:
    is_cut = report.duel or len(report.games) > GAMES_LISTED_MAX
    games = [game for game in report.games if game.outcome.faults or not is_cut][:GAMES_LISTED_MAX]
    rows = [(game.game, game.white, game.black, game.outcome.plies, game.result) for game in games]
    causes = Counter(game.outcome.cause.replace("_", " ") for game in report.games)
    summary = "Games by cause: " + ", ".join(f"{cause} {count}" for cause, count in causes.most_common())
    table = columns("<<<><", [("Game", "White", "Black", "Plies", "Result"), *rows]) if rows else []
    return "\n".join([*table, summary]) if report.games else ""


def _cross_table(report: Report, round: int) -> str:
    table = cross_table(report, round)
    if not 0 < len(table) <= CROSS_TABLE_BOTS_MAX:
        return ""
    rows: list[Sequence[object]] = [("", "", *range(1, len(table) + 1))]
    rows += [
        (at, white, *(_score(row.get(black)) for black in table)) for at, (white, row) in enumerate(table.items(), 1)
    ]
    is_awarded = any(match.state == "awarded" for row in table.values() for match in row.values())
    legend = "; + and - are awarded to and against White" * is_awarded
    heading = f"Round {round}: games won, with the row's bot as White{legend}"
    return "\n".join([heading, *columns("><" + ">" * len(table), rows)])


def _score(match: MatchReport | None) -> str:
    if not match or match.state == "waiting":
        return "."
    if match.state == "awarded":
        return {match.white: "+", match.black: "-", None: "0"}[match.winner]
    return f"{match.white_wins}-{match.black_wins}"


def _standings(report: Report) -> str:
    heading = ("Rank", "Bot", "Matches", "Won-drawn-lost", "Forfeits", "Elo", "Longest ms", "Peak MB", "Kept MB", "")
    return "\n".join(columns("><>>>>>>><", [heading, *map(_standing, report.standings)]))


def _standing(each: Standing) -> Sequence[object]:
    return (
        *(each.rank, each.name, " ".join("." if won is None else str(won) for won in each.match_wins)),
        *(f"{each.won}-{each.drawn}-{each.lost}", each.forfeits),
        "" if each.elo is None else f"{each.elo:+} +/- {each.elo_error}",
        *(each.longest_call_ms, each.peak_mb or "", each.retained_mb or ""),
        each.status if each.status != "ok" else each.checks if each.checks != "contained" else "",
    )


def _notes(report: Report) -> str:
    causes = [str(each.cause) for each in report.standings if each.status == "disqualified"]
    if abandoned := [game.game for game in report.games if game.outcome == ABANDONED]:
        advice = "" if report.duel else " `emlin quadrature rerun` plays a match again."
        causes.append(f"Abandoned, and counted for nobody: {', '.join(abandoned)}.{advice}")
    orders = [
        excerpt(f"{' '.join(filter(None, (each.action, each.bot, each.rival)))}: {each.reason}")
        for each in report.orders
    ]
    return "\n".join([*causes, *(f"By order, {order}" for order in orders)])


def _duel(duel: DuelReport, report: Report) -> str:
    first, second = report.matches[0].white, report.matches[0].black
    text = f"{first} against {second}, in {duel.pairs} pairs: {duel.elo:+} +/- {duel.elo_error} Elo"
    text += f", and {duel.superiority:.1%} likely to be the stronger."
    return text if duel.llr is None else f"{text}\nVerdict: {duel.verdict} (log-likelihood ratio {duel.llr})."
