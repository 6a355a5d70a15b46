"""A process that stops dead in the middle of a write. Run as: python holder.py "append lock"|"heartbeat row" """

import asyncio
import os
import signal
import sys

from emlin.contracts.base import Scope
from emlin.contracts.patterns.host import HostAlerted
from emlin.eventlog.store import open_log


async def hold(what):
    async with open_log(os.environ["EMLIN_POSTGRES_URL"]) as log, log.transaction() as within:
        if what == "heartbeat row":
            await within.database.execute("SELECT beat_pulse(NULL)")
        else:
            await within.append(Scope("chaos", "all"), HostAlerted(text="never committed"))
        print("holding", flush=True)
        os.kill(os.getpid(), signal.SIGSTOP)


if __name__ == "__main__":
    asyncio.run(hold(sys.argv[1]))
