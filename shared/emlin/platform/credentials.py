"""A player's credential, which is the address of NATS with the player's id and password in it."""

from emlin.errors import Unreachable
from emlin.platform.addresses import with_user
from emlin.platform.bus.connection import connect
from emlin.platform.settings import Settings

ADMISSION_SECONDS = 10


def credential(settings: Settings, player: str, password: str) -> str:
    return with_user(settings.bots_url or settings.gateway_url or settings.nats_url or "", player, password)


async def is_admitted(url: str) -> bool:
    """Wait a little for NATS to take a new credential."""
    try:
        async with connect(url, attempts=4 * ADMISSION_SECONDS):
            return True
    except Unreachable:
        return False
