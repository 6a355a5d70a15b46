"""Compose deals, and judge them as the referee would."""

import json
import re
import secrets
from argparse import Namespace
from collections.abc import Iterator
from random import Random

from emlin.cli.command import Command, positive
from emlin.contracts.base import validating
from emlin.contracts.patterns.puzzles import Deal
from emlin.contracts.patterns.rules import Rules
from emlin.errors import BadInput
from emlin.patterns.facts import deal_facts_of, deal_fault
from emlin.patterns.options import add_rules, rule_changes
from emlin.platform.threads import Cancel
from emlin.sudoku import Find, canonical_pattern, compose_deal, rate
from emlin.sudoku.deals import Richness, survey
from emlin.sudoku.pool import in_order
from emlin.sudoku.walk import FEWEST_CLUES, MOST_CLUES
from emlin_rater.commands.puzzle_files import PuzzlesCommand, PuzzleStream, SudokuCommand
from emlin_rater.commands.search_goals import known_ers

REPEATS_IN_A_ROW = 20

_CLAIM = re.compile(r"\bED *= *(\S+)", re.IGNORECASE)


def _rules(options: Namespace, **ranges: str | None) -> Rules:
    changes = rule_changes(options)
    for name, text in ranges.items():
        if text is not None:
            low, _, high = text.partition("-")
            changes |= {f"{name}_min": low, f"{name}_max": high or low}
    with validating():
        return Rules.standard().changed(changes)


def _used_patterns(options: Namespace) -> dict[str, int]:
    """Read the patterns of earlier deals. The nth deal of the file is taken to be that of game n."""
    if options.used is None:
        return {}
    stream = PuzzleStream("deal", [options.used])
    used = {canonical_pattern(cells): game for game, (_, cells, _) in enumerate(stream.one_by_one(), 1)}
    if stream.bad_lines:
        raise BadInput(f"mend {options.used} first, or a used pattern could pass")
    return used


def _new_deals(options: Namespace, rules: Rules) -> Iterator[str]:
    """Compose deals, each on another pattern, until the rules prove too hard to meet."""
    used, repeats, cancel = set(_used_patterns(options)), 0, Cancel()
    random = Random(secrets.randbits(63) if options.seed is None else options.seed)
    clues, symmetry = (rules.clues_min, rules.clues_max), (rules.symmetry_min, rules.symmetry_max)

    def compose(seed: int) -> str | None:
        return compose_deal(seed=seed, clues=clues, symmetry=symmetry, cancel=cancel)

    seeds = iter(lambda: random.getrandbits(63), None)
    for deal in in_order(compose, seeds, min(options.threads, options.count), cancel):
        if not deal or repeats == REPEATS_IN_A_ROW:
            return
        repeats = repeats + 1 if (pattern := canonical_pattern(deal)) in used else 0
        if not repeats:
            used.add(pattern)
            yield deal


def new(options: Namespace) -> int:
    """Compose a legal deal, on a pattern that is rich enough to play on.

    It is printed with its rating, ready to offer: valid, minimal, singles-only and of maximal symmetry, on a pattern
    where a short search finds 100 more puzzles. Exits with 1 if none turns up in about ten seconds.
    """
    stream = PuzzleStream("deal", [])
    rules = _rules(options, clues=options.clues, symmetry=options.symmetry)
    for count, deal in enumerate(_new_deals(options, rules), 1):
        find = Find(deal, rate(deal).rating)
        stream.write([find.as_json() if options.json else str(find)], f"{count:,} deals")
        if count == options.count:
            return stream.exit_status()
    stream.warn("no new deal turned up; widen --clues or --symmetry, or try another seed")
    return stream.exit_status(negative=True)


def _fault(deal: Deal, line: str, rules: Rules, used: dict[str, int]) -> tuple[str, str] | None:
    fault, claim = deal_fault(deal, rules, used), _CLAIM.search(line)
    if not fault and claim and claim[1].strip("\"',;") != str(deal.rating):
        return "misrated", f"it claims {claim[1]}, but rates {deal.rating}"
    return fault


def _describe(deal: Deal, fault: tuple[str, str] | None, richness: Richness | None) -> str:
    verdict = f"{fault[0]}: {fault[1]}" if fault else f"legal, {deal.facts.clues} clues, symmetry {deal.facts.symmetry}"
    text = f"{Find(deal.grid, deal.rating)} {verdict}"
    if richness:
        text += f"; {'rich' if richness.is_rich else 'poor'}: a short search finds {richness.puzzles:,} puzzles"
        text += f" of {richness.ers} ERs, up to {richness.highest}" * bool(richness.highest)
    return text


def _as_json(line: int, deal: Deal, fault: tuple[str, str] | None, richness: Richness | None) -> str:
    reason, detail = fault or (None, None)
    fields = {"line": line, "puzzle": deal.grid, "rating": str(deal.rating), "legal": not fault}
    found = richness and {
        **richness._asdict(),
        "highest": richness.highest and str(richness.highest),
        "rich": richness.is_rich,
    }
    return json.dumps({**fields, "reason": reason, "detail": detail, **deal.facts.model_dump(), "richness": found})


def check(options: Namespace) -> int:
    """Judge deals as the referee would, and estimate how rich their patterns are.

    It names the first test that each fails. A rating written after a deal, as ED=2.0/1.2/1.2, is checked too. A second
    or two of search then shows how rich the pattern is. Exits with 1 if some deal is not legal.
    """
    rules, used, all_legal = _rules(options), _used_patterns(options), True
    stream = PuzzleStream("deal", options.operands)
    for number, cells, line in stream.one_by_one():
        rating = rate(cells, threads=options.threads).rating
        deal = Deal(grid=cells, rating=rating, facts=deal_facts_of(cells))
        fault, richness = _fault(deal, line, rules, used), None
        if not options.quick and FEWEST_CLUES <= deal.facts.clues <= MOST_CLUES:
            richness = survey(cells, known_ers(), threads=options.threads)
        text = _as_json(number, deal, fault, richness) if options.json else _describe(deal, fault, richness)
        stream.write([text], f"line {number:,}")
        all_legal &= not fault
    return stream.exit_status(negative=not all_legal)


def command() -> Command:
    group = Command("deal", __doc__, "emlin deal new | emlin deal check")
    composing = SudokuCommand("deal new", new.__doc__, "emlin deal new --clues 22-24 --symmetry 4-8", new)
    composing.add_argument("--clues", metavar="N[-M]", help="default: what the rules allow, 19-29")
    composing.add_argument("--symmetry", metavar="N[-M]", help="the order: 1, 2, 4 or 8 (default: 2-8)")
    composing.add_argument("--count", type=positive, default=1, metavar="N", help="N deals, each on another pattern")
    composing.add_argument("--seed", type=int, metavar="N", help="the same seed gives the same deals")
    checking = PuzzlesCommand("deal check", check.__doc__, "emlin deal check --used earlier.txt offer.txt", check)
    checking.add_argument("--quick", action="store_true", help="do not search the pattern")
    for parser in (group.include("new", composing), group.include("check", checking)):
        parser.add_argument("--used", metavar="FILE", help="earlier deals, whose patterns may not come again")
        add_rules(parser)
    return group
