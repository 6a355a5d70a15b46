"""A starter: a remote bot. It needs only nats-py. Run it as: python remote.py nats://PLAYER:PASSWORD@HOST:PORT"""

import asyncio
import json
import random
import sys
from urllib.parse import urlsplit

import nats

URL = sys.argv[1]
ME = urlsplit(URL).username


def answer(call):
    return {"move": random.choice(call["legal"])} if call["call"] == "doTurn" else {}


async def main():
    async def ask_for_open_calls():
        await connection.publish(f"bot.{ME}.quadrature.ready", b"{}")

    connection = await nats.connect(
        URL, inbox_prefix=f"inbox.{ME}", max_reconnect_attempts=-1, reconnected_cb=ask_for_open_calls
    )
    last = {}
    async for message in (await connection.subscribe(f"inbox.{ME}.quadrature")).messages:
        call = json.loads(message.data)
        if call["id"] != last.get("id"):  # A call that comes again gets the same answer again.
            last = {"id": call["id"], **await asyncio.to_thread(answer, call)}
        await connection.publish(f"bot.{ME}.quadrature.answer", json.dumps(last).encode())


asyncio.run(main())
