"""The dealer-queue service: offers, the rotation and the house stock."""

from emlin.contracts.patterns.arenas import ARENAS
from emlin.patterns.dealing import DEALER
from emlin.platform.runner import react_in_each
from emlin.platform.service import Context


async def serve(context: Context) -> None:
    await react_in_each(context, ARENAS, "dealer-queue", DEALER)
