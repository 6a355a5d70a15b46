"""Keeps a local installation's servers and services running."""

from collections.abc import Callable
from functools import partial

from emlin.eventlog.players import watch_passwords
from emlin.platform.local.child import Child
from emlin.platform.local.installation import Installation
from emlin.platform.local.watchdog import Failure, Watchdog, heartbeat_probe
from emlin.platform.service import Context, first_of, run_with_restart


async def supervise(installation: Installation, context: Context, on_failure: Callable[[Child, Failure], None]) -> None:
    """Restart whichever of its processes exits or hangs, and keep NATS's list of players up to date."""
    probes = {
        child: heartbeat_probe(installation.heartbeat_file(name)) for name, child in installation.services.items()
    }
    if postgres := installation.postgres:
        probes[postgres.child] = postgres.is_well
    if nats := installation.nats:
        probes[nats.child] = partial(nats.is_well, installation.settings.nats_url or "")

    await first_of(
        run_with_restart("players", lambda: watch_passwords(context.log, installation.admit)),
        *(Watchdog(child, probe, on_failure).run() for child, probe in probes.items()),
    )
