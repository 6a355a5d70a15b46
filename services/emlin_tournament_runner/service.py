"""The tournament runner: it directs Quadrature tournaments, and its replicas share their games."""

from emlin.platform.service import Context
from emlin_tournament_runner.runner import run_all


async def serve(context: Context) -> None:
    await run_all(context)
