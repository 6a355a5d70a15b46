"""Parsing and refereeing saved posts, with no server."""

import argparse
import json
import sys
from datetime import timedelta
from functools import partial

from emlin.cli.command import Command, positive
from emlin.cli.options import add_json
from emlin.contracts.base import validating
from emlin.contracts.patterns.game import Announced
from emlin.contracts.patterns.puzzles import Claim, Deal
from emlin.contracts.patterns.rules import Rules
from emlin.contracts.patterns.venue import PostRead, PostReceived
from emlin.errors import BadInput
from emlin.patterns import announcements
from emlin.patterns.facts import deal_fault
from emlin.patterns.grammar import Parse, parse_message, parse_post
from emlin.patterns.options import add_rules, rule_changes
from emlin.patterns.reading import deal_of, read_post
from emlin.patterns.table import ACCEPTED, DEAL_POST
from emlin.patterns.tally import tally_of
from emlin.patterns.thread import Playthrough, claims_to_rate, referee_thread
from emlin.patterns.verification import rating_record
from emlin.sudoku.rater import rate
from emlin_scorer.commands.claims import rate_all
from emlin_scorer.commands.game.thread_file import SavedPost, ThreadPost, read_posts, read_thread

_LOST_SECONDS = timedelta(seconds=59)


def parse(options: argparse.Namespace) -> int:
    """Print what each saved post says, as one line of JSON.

    FILE has one JSON object a line, with `body`, and for a private message "channel": "private" and `subject`.
    """
    rules = _rules(options)
    for _, post in read_posts(options.file, SavedPost):
        if post.channel == "private":
            print(json.dumps(_shown(parse_message(post.subject, post.body, rules))))
        else:
            said = parse_post(post.body, rules)
            print(json.dumps(_shown(said) | {"commands": said.commands}))
    return 0


def tally(options: argparse.Namespace) -> int:
    """Referee a saved thread, checking every rating, and print the final tally.

    FILE has one JSON object a line, in order, with `id`, `at`, `author`, `body` and, if the post was edited,
    "edited": true. The first post is the deal.
    """
    rules = _rules(options)
    first, *rest = read_thread(options.file)
    deal = _deal(_read(first, rules), rules)
    played = [post for post in rest if post.author != rules.daemon]
    posts = [_read(post, rules) for post in played]
    ratings = [rating_record(options.number, rated) for rated in rate_all(claims_to_rate(deal, posts, rules))]
    edited = {_post_id(post) for post in played if post.edited} | ({DEAL_POST} if first.edited else set())
    referee = partial(
        referee_thread, number=options.number, deal=deal, opened_at=first.at, posts=posts, facts=ratings, edited=edited
    )
    play = referee(rules)
    if any(post.to_the_minute for post in (first, *played)):
        for slack in (-_LOST_SECONDS, _LOST_SECONDS):
            _require_same_rulings(play, referee(_with_slack(rules, slack)))
    if options.json:
        print(tally_of(play.series.current).model_dump_json())
    else:
        every = [event for event in play.events if isinstance(event, Announced)]
        print("\n\n".join(post.text for post in (every if options.posts else announcements.final(play.series.current))))
    return 0


def _with_slack(rules: Rules, slack: timedelta) -> Rules:
    """Change each wait that decides a ruling by as much as two posts' lost seconds could have changed a gap."""
    waits = {name: getattr(rules, name) for name in ("wait_submit", "wait_tie", "wait_closed")}
    return rules.model_copy(update={name: max(wait + slack, timedelta()) for name, wait in waits.items() if wait})


def _require_same_rulings(*plays: Playthrough) -> None:
    one, other = ({post: ruled.outcome for post, ruled in each.series.current.table.rulings.items()} for each in plays)
    # A difference in what was trumped only follows from another.
    for post in one | other:
        if one.get(post) != other.get(post) and {one.get(post), other.get(post)} != set(ACCEPTED):
            raise BadInput(
                f"post {post} is {one.get(post, 'too late')} or {other.get(post, 'too late')}, depending on seconds"
                " that the pages do not show. Save them as a member whose date format has seconds, or add the topic's"
                " Atom feed to `emlin forum read`"
            )


def _rules(options: argparse.Namespace) -> Rules:
    with validating():
        return Rules.standard().changed(rule_changes(options))


def _shown(said: Parse) -> dict[str, object]:
    shown: dict[str, object] = {"kind": said.kind}
    if said.kind == "more":
        shown["items"] = [_shown_item(item) for item in said.items]
    return shown | (_shown_item(item) if (item := said.claim or said.cause) else {})


def _shown_item(item: Claim | str) -> dict[str, object]:
    return item.model_dump(mode="json") if isinstance(item, Claim) else {"cause": item}


def _post_id(post: ThreadPost) -> str:
    return f"#{post.id}"


def _read(post: ThreadPost, rules: Rules) -> PostRead:
    received = PostReceived(post=_post_id(post), player=post.author, name=post.author, body=post.body)
    return read_post(received, post.at, rules)


def _deal(first: PostRead, rules: Rules) -> Deal:
    if not first.puzzle:
        found = f"malformed ({first.cause})" if first.cause else first.kind
        raise BadInput(f"the first post must be the deal, as a grid and its rating in a code block, but it is {found}")
    dealer = None if first.player == rules.daemon else first.player
    deal = deal_of(first.puzzle, dealer, dealer)
    # The game was played on it all the same, so a faulty deal is refereed.
    if fault := deal_fault(deal, rules, {}):
        print(f"warning: the deal would be rejected: {fault[0]}: {fault[1]}", file=sys.stderr)
    elif (rating := rate(deal.grid).rating) != deal.rating:
        print(f"warning: the deal claims {deal.rating} but rates {rating}", file=sys.stderr)
    return deal


def add_commands(group: Command) -> None:
    parsing = group.add("parse", parse, "emlin game parse posts.jsonl")
    tallying = group.add("tally", tally, "emlin game tally thread.jsonl --number 460 --json")
    for parser in (parsing, tallying):
        parser.add_argument("file", metavar="FILE", help="JSON Lines, or - for standard input")
        add_rules(parser)
        add_json(parser)
    tallying.add_argument(
        "--number", type=positive, required=True, help="the game's number; even games are lightning games"
    )
    tallying.add_argument("--posts", action="store_true", help="print every post that the referee would have made")
