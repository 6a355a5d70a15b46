"""The dealer-queue service: offers, the rotation and the house stock."""

from emlin.patterns.dealing import DEALER
from emlin.runtime.runner import react_in_every_arena
from emlin.runtime.service import Context


async def serve(context: Context) -> None:
    await react_in_every_arena(context, "dealer-queue", DEALER)
