"""Takes a player's moves. Each goes through the gateway with the player's own credential, just as a bot's does."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from fastapi import Request, Response
from starlette.exceptions import HTTPException

from emlin.client import Checked, Client, Preview, Receipt, Refused, Unreachable, connect
from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.dealing import OfferAnswered
from emlin.contracts.patterns.game import EntryRuled, PostIgnored
from emlin.contracts.patterns.puzzles import Deal, DealFacts
from emlin.contracts.patterns.rules import Rules
from emlin.errors import BadInput
from emlin.eventlog.pause import is_paused
from emlin.eventlog.store import EventLog
from emlin.patterns.facts import deal_fault, soundness_fault
from emlin.patterns.table import ACCEPTED
from emlin.platform.addresses import with_user
from emlin.platform.text import counted
from emlin.platform.web.pages import page_router
from emlin.platform.web.site import Text, TheSite, require_sign_in
from emlin.sudoku.rating import Rating
from emlin_scorer.pages.arena_pages import game_page
from emlin_scorer.pages.arenas import Arena
from emlin_scorer.projections.public import next_rules
from emlin_scorer.projections.search import read_pasted

GRIDS_MAX = 24  # Fewer than the gateway lets one player have rated at once.
PATIENCE_SECONDS = 5
RATING_SECONDS = 8
RULING_SECONDS = 5

Panel = dict[str, object]

router = page_router()


class _StillRating(Exception):
    pass


class SubmissionPreview(NamedTuple):
    """Holds what the panel shows of one checked puzzle."""

    grid: str
    rating: Rating
    facts: DealFacts
    unsound: str | None
    unfit_to_deal: str | None  # By the tests that need no knowledge of earlier games.
    preview: Preview | None  # None unless a game is in play.


@router.post("/arenas/{arena}")
async def play(
    request: Request, site: TheSite, created: Arena, action: Text = "check", pasted: Text = "", key: Text = ""
) -> Response:
    """Do what a button of the panel asks, and show the game's page with what was typed and what came of it."""
    status, panel = 200, Panel()
    try:
        player = await require_sign_in(request, "player")
        if created.venue != "bus":
            raise BadInput(f"{created.arena} is played on a forum; post there")
        if action != "check" and await is_paused(site.log, arena_scope(created.arena)):
            raise BadInput("play is paused, so nothing was sent")
        settings = site.context.settings
        url = with_user(settings.gateway_url or settings.nats_url or "", player.name, player.password)
        with site.actions.one():
            async with connect(url, created.arena, patience=PATIENCE_SECONDS) as client:
                panel = await _PlayerActions(site.log, client, key).perform(action, pasted)
    except _StillRating:
        status, panel = 202, {"again": action, "key": key}
    except (BadInput, Refused) as error:
        status, panel = 400, {"error": str(error)}
    except HTTPException as error:
        status, panel = error.status_code, {"error": error.detail}
    except Unreachable:
        # With the same key, sending it again is safe whether or not it was recorded.
        status, panel = 503, {"error": "the referee does not answer just now", "again": action, "key": key}
    return await game_page(request, site, created, status, **{"pasted": pasted} | panel)


class _PlayerActions(NamedTuple):
    log: EventLog
    client: Client
    key: str

    async def perform(self, action: str, pasted: str) -> Panel:
        """Do one action. One that acts on a puzzle names it, so that editing the text cannot change what is sent."""
        verb, _, grid = action.partition(":")
        match verb:
            case "check":
                return {"previews": await self._check(pasted)}
            case "submit" | "insist":
                return await self._submit(grid, insisting=verb == "insist")
            case "offer":
                (found,) = await self._check(grid, 1)
                return await self._outcome(await self.client.offer(found.grid, found.rating, key=self.key))
            case "more":
                return await self._more(pasted)
            case "resign":
                await self.client.resign(key=self.key)
                return {"news": "Your resignation is posted. Re-sign to come back."}
            case "re-sign":
                await self.client.re_sign(key=self.key)
                return {"news": "Your return is posted."}
        raise BadInput(f"there is no action {verb[:20]!r}")

    async def _submit(self, grid: str, *, insisting: bool) -> Panel:
        (found,) = await self._check(grid, 1)
        try:
            receipt = await self.client.submit(found.grid, found.rating, key=self.key, if_accepted=not insisting)
        except Refused as refused:
            if not (preview := refused.refusal.preview):
                raise
            error = "not sent: as the game now stands, it would not be accepted"
            return {"previews": [found._replace(preview=_if_in_play(preview))], "error": error}
        return await self._outcome(receipt)

    async def _more(self, pasted: str) -> Panel:
        if not (sound := [(each.grid, each.rating) for each in await self._check(pasted) if not each.unsound]):
            raise BadInput("none of these puzzles is valid and minimal")
        await self.client.more(sound, key=self.key)
        return {"news": f"Sent {counted(len(sound), 'extra puzzle')}. The referee answers in the feed."}

    async def _check(self, pasted: str, most: int = GRIDS_MAX) -> list[SubmissionPreview]:
        try:
            grids = list(dict.fromkeys(read_pasted(pasted)))
        except ValueError as error:
            raise BadInput(str(error)) from None
        if len(grids) > most:
            raise BadInput(f"there are {len(grids)} grids here, and the limit is {most} at a time")
        try:
            async with asyncio.timeout(RATING_SECONDS):
                checks = [await self.client.check(grid) for grid in grids]
        except TimeoutError:
            raise _StillRating from None
        rules = await next_rules(self.log, self.client.arena)
        return [_preview_of(grid, checked, rules) for grid, checked in zip(grids, checks, strict=True)]

    async def _outcome(self, receipt: Receipt) -> Panel:
        with suppress(TimeoutError, Unreachable):
            async with asyncio.timeout(RULING_SECONDS):
                match await self.client.outcome(receipt):
                    case OfferAnswered(reason=None):
                        return {"news": "Your deal is queued. Nobody else can see it until its game opens."}
                    case OfferAnswered(body=body):
                        return {"error": f"your deal is rejected ({body.splitlines()[-1]})"}
                    case EntryRuled(outcome=outcome) as ruled if outcome in ACCEPTED:
                        return {"news": f"Accepted as entry {ruled.ordinal}, at {ruled.rating}."}
                    case EntryRuled() as ruled:
                        return {"error": f"not accepted ({ruled.outcome}: {ruled.detail})"}
                    case PostIgnored(detail=detail):
                        return {"error": detail}
        return {"news": "It is recorded, and the referee has yet to rule on it."}


def _preview_of(grid: str, checked: Checked, rules: Rules) -> SubmissionPreview:
    assert checked.rating
    assert checked.facts
    deal = Deal(grid=grid, rating=checked.rating, facts=checked.facts)
    unsound, unfit = (fault and ": ".join(fault) for fault in (soundness_fault(deal), deal_fault(deal, rules, {})))
    return SubmissionPreview(grid, deal.rating, deal.facts, unsound, unfit, _if_in_play(checked.preview))


def _if_in_play(preview: Preview | None) -> Preview | None:
    return preview if preview and preview.outcome != "out-of-season" else None
