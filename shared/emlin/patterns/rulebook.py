"""The rules in words, made from the settings that the referee applies, so that the two cannot drift apart."""

import re

from emlin.contracts.base import Model
from emlin.contracts.patterns.arenas import Venue
from emlin.contracts.patterns.rules import Rules, show_runs
from emlin.patterns.bonus import ep_ed_formula
from emlin.patterns.layout import plain
from emlin.patterns.table import in_words
from emlin.sudoku.rating import show_tenths

_TYPED, _IN_BOLD = re.compile(r"`([^`]*)`"), r"[b]\1[/b]"


class Chapter(Model):
    title: str
    lead: str
    items: tuple[str, ...]  # What a player would type is between backticks.
    numbered: bool = False  # If so, the order of the items matters.


def rulebook(rules: Rules, venue: Venue) -> list[Chapter]:
    chapters = (_aim(rules), _posts(rules, venue), _entries(rules), _scores(rules), _clock(rules), _deals(rules))
    return [*chapters, _lists(rules)]


def as_bbcode(rules: Rules, venue: Venue) -> str:
    lines = [f"[size=150][b]{plain(rules.title)}, rules {plain(rules.version)}[/b][/size]"]
    for chapter in rulebook(rules, venue):
        items = "".join(f"[*]{_TYPED.sub(_IN_BOLD, plain(item))}\n" for item in chapter.items)
        lines += ["", f"[b]{chapter.title}[/b]", plain(chapter.lead), f"[list{'=1' * chapter.numbered}]{items}[/list]"]
    return "\n".join(lines) + "\n"


def _chapter(title: str, lead: str, *items: str | int, numbered: bool = False) -> Chapter:
    """Make a chapter of the items that are text. Any other stands for a rule that the settings have turned off."""
    kept = tuple(item for item in items if isinstance(item, str))
    return Chapter(title=title, lead=lead, items=kept, numbered=numbered)


def _aim(rules: Rules) -> Chapter:
    return _chapter(
        "The game",
        "A dealer shows a pattern of clue cells. Players race to compose sudokus on that pattern, one for each"
        " difficulty rating. The highest score wins, and equal scores share the win.",
        f"A rating is three numbers from Sudoku Explainer, written {rules.rating}, each from"
        f" {show_tenths(rules.rating_min)} to {show_tenths(rules.rating_max)}.",
        "ER is the hardest step of the whole solution, EP the hardest up to the first filled cell, and ED the first"
        " step. Ratings are compared by ER, then EP, then ED.",
        "A puzzle with ER = EP is a pearl, and one with all three equal is a diamond.",
        "The accepted entry with the greatest rating for an ER holds that ER. A greater one trumps it.",
    )


def _posts(rules: Rules, venue: Venue) -> Chapter:
    def line(word: str) -> str:
        return f"`{rules.control_line(word)}`"

    lead = {
        "forum": "Post nine rows in one code block, with ED= and the three ratings, and no size or colour."
        f" {rules.daemon} reads the topic and answers there. These lines, each alone on its line, are commands:",
        "bus": "Sign in and paste a grid on the game's page, or play with a bot. A post may also hold these commands,"
        " each alone on its line:",
    }[venue]
    every = f" It also comes after every {rules.entry_status} entries." if rules.entry_status else ""
    return _chapter(
        "How to play",
        lead,
        f"{line('status')} asks for the standings.{every}",
        f"{line('resign')} gives up this game, and {line('re-sign')} comes back to it.",
        f"{line('more')} is followed by extra puzzles, one a line with its rating. They are taken from the close of"
        " a game until the next one starts, and go into the catalogue.",
        f"{line('patterns')} asks for the patterns of all earlier games.",
        f"{line('comment')} as the first line keeps a post from being read as a submission.",
    )


def _entries(rules: Rules) -> Chapter:
    lightning = f", except in a lightning game: one whose number is a multiple of {rules.lightning}"
    return _chapter(
        "Entries",
        "The deal is entry 1. Each later submission takes the next ordinal, even if it is invalid, up to"
        f" {rules.moves_max} moves for one player. The first of these tests that it fails makes it invalid. It must:",
        "come from a player who has not resigned;",
        "follow an entry by someone else;",
        bool(rules.wait_submit)
        and f"come {in_words(rules.wait_submit)} or more after its author's last{lightning * bool(rules.lightning)};",
        "have its clues in exactly the cells of the deal;",
        "have exactly one solution;",
        "be minimal, so that no clue can be taken away;",
        "not be isomorphic to a puzzle already accepted in this game;",
        "claim an ER that nobody holds, or a rating above the holder's;",
        not rules.self_trump and "not beat its author's own entry, though that is ignored and costs nothing;",
        "claim exactly the rating that Sudoku Explainer gives it as posted.",
        numbered=True,
    )


def _scores(rules: Rules) -> Chapter:
    return _chapter(
        "Scores",
        "A standing entry, one that is accepted and not trumped, scores its ordinal and its bonuses. A trumped entry"
        " scores 0.",
        f"Every standing entry gets the EP/ED bonus: {ep_ed_formula(rules)}.",
        "The last accepted entry gets its ordinal again, and so does the one with the highest rating.",
        f"The holder of a rare ER gets {rules.score_rare:+}.",
        f"An invalid or edited entry scores {rules.score_error:+} and nothing else, and a misrated one"
        f" {rules.score_nose:+}.",
        f"A repeat of another player's puzzle or ER within {in_words(rules.wait_tie)} is a tie. It takes no ordinal"
        f" and scores {rules.score_tie}.",
        f"The dealer gets {rules.score_deal:+}.",
        f"An extra puzzle scores {rules.score_more}{' and the EP/ED bonus' * bool(rules.score_more)}.",
        "The host may add or take points, pardon an entry, supply a rating or close a game, with a public reason.",
    )


def _clock(rules: Rules) -> Chapter:
    rounding = f", rounded up to a multiple of {in_words(rules.wait_round)}" if rules.wait_round else ""
    return _chapter(
        "The clock",
        "Every time is UTC. A game passes through these states:",
        f"Start: the game opens after {in_words(rules.wait_open)}{rounding}.",
        "Open: the pattern is shown and entries count.",
        f"Idle: {rules.idle_entries} or more entries are accepted, and none for {in_words(rules.wait_idle)}. An"
        " accepted entry opens the game again.",
        f"Closed: after {in_words(rules.wait_closed)} of idling, or once all active players but one have resigned.",
        f"Final: the tally comes {in_words(rules.wait_start - rules.wait_final)} after the close, and the next game"
        f" starts {in_words(rules.wait_final)} later.",
        numbered=True,
    )


def _deals(rules: Rules) -> Chapter:
    return _chapter(
        "Deals",
        "Offer a deal in private; on a forum, as a message with the subject 'pattern' that holds 81 cells, ED= and"
        f" the rating. A player may have {rules.queue_max} waiting. The queue is secret, and dealers take turns."
        " A deal must:",
        "have exactly one solution, and be minimal;",
        f"have a symmetry order from {rules.symmetry_min} to {rules.symmetry_max}, with no isomorph of a greater one;",
        rules.constraints == "singles" and "be solved by naked and hidden singles alone;",
        f"have {rules.clues_min} to {rules.clues_max} clues;",
        "have a pattern that is not isomorphic to that of an earlier game;",
        "state its rating rightly.",
        numbered=True,
    )


def _lists(rules: Rules) -> Chapter:
    known = (f"{show_tenths(er)} (held in {games})" for er, games in sorted(rules.list_k.items()))
    return _chapter(
        "Open and rare ratings",
        "An ER on list p is open while nobody holds it. Any other ER is rare, until it has been held at the close of"
        f" {rules.rare_games} games and joins list p.",
        f"List p, met in earlier games: {show_runs(rules.list_p, range(1000)) or 'none'}",
        f"List k, known but seldom met: {', '.join(known) or 'none'}",
    )
