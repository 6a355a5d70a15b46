"""The validator's rules: each thing that the venue reports becomes a reading, in the same order."""

from datetime import datetime
from typing import cast

from emlin.contracts.base import Event
from emlin.contracts.patterns.game import GameStarted
from emlin.contracts.patterns.puzzles import Claim, Deal, Puzzle
from emlin.contracts.patterns.rules import Grammar, Rules
from emlin.contracts.patterns.venue import (
    AnnouncementPosted,
    ClockRead,
    EditRead,
    GrammarAdopted,
    Kind,
    MessageReceived,
    OfferRead,
    OutageRead,
    PostEdited,
    PostingRead,
    PostRead,
    PostReceived,
    VenueEvent,
    VenueInterrupted,
    VenueRead,
)
from emlin.patterns.facts import deal_facts_of, facts_of
from emlin.patterns.grammar import offered_line, parse_message, parse_post
from emlin.platform.decider import Decider

_ECHO_LENGTH_MAX = 200


def decide(grammar: Grammar, event: Event, logged_at: datetime) -> list[Event]:
    match event:
        case GameStarted(rules=rules) if rules.grammar != grammar:
            return [GrammarAdopted(grammar=rules.grammar)]
        case PostReceived():
            return [read_post(event, event.at or logged_at, grammar)]
        case PostEdited(post=post, body=body, marked=marked):
            claim = parse_post(body or "", grammar).claim
            return [EditRead(post=post, marked=marked, puzzle=claim and _examined(claim))]
        case MessageReceived():
            return _read_message(event, grammar)
        case VenueRead(until=until):
            return [ClockRead(until=until or logged_at)]
        case VenueInterrupted(since=since, until=until):
            return [OutageRead(since=since, until=until)]
        case AnnouncementPosted(game=game, change=change, at=at):
            return [PostingRead(game=game, change=change, at=at or logged_at)]
    return []


def evolve(grammar: Grammar, event: Event) -> Grammar:
    return event.grammar if isinstance(event, GrammarAdopted) else grammar


def read_post(post: PostReceived, at: datetime, grammar: Grammar) -> PostRead:
    parse = parse_post(post.body, grammar)
    return PostRead(
        post=post.post,
        player=post.player,
        name=post.name,
        at=at,
        kind=cast(Kind, parse.kind),
        commands=parse.commands,
        cause=parse.cause,
        puzzle=parse.claim and _examined(parse.claim),
        items=tuple(_examined(item) if isinstance(item, Claim) else item for item in parse.items),
    )


def deal_of(claim: Claim, dealer: str | None, name: str | None) -> Deal:
    return Deal(grid=claim.grid, rating=claim.rating, facts=deal_facts_of(claim.grid), dealer=dealer, dealer_name=name)


def _read_message(message: MessageReceived, grammar: Grammar) -> list[Event]:
    parse = parse_message(message.subject, message.body, grammar)
    offer = deal_of(parse.claim, message.player, message.name) if parse.claim else parse.cause
    if offer is None:
        return []
    line = offered_line(message.body)[:_ECHO_LENGTH_MAX]
    return [OfferRead(post=message.post, player=message.player, name=message.name, line=line, offer=offer)]


def _examined(claim: Claim) -> Puzzle:
    return Puzzle(grid=claim.grid, rating=claim.rating, facts=facts_of(claim.grid))


READER = Decider(
    initial=Rules.standard().grammar,
    streams=lambda _: ["grammar"],
    evolve=evolve,
    reacts_to=(VenueEvent, MessageReceived, GameStarted),
    decide=decide,
)
