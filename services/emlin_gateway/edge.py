"""Hardens the gateway's NATS client for the bots' account, where every byte of a message may be wrong.

NATS passes on subjects and headers unchecked, and nats-py stops reading for good if it cannot decode one.
"""

import re

from nats.aio.client import Client
from nats.protocol import parser

# The server splits these lines at spaces only. The library would also split at a form feed or a CR within a subject.
_ADDRESSES = rb"([^ \n]+) +(\d+) +(([^ \n]+) +)?"
parser.MSG_RE = re.compile(rb"\AMSG " + _ADDRESSES + rb"(\d+)\r\n")
parser.HMSG_RE = re.compile(rb"\AHMSG " + _ADDRESSES + rb"(\d+) +(\d+)\r\n")

_UNPRINTABLE = re.compile(rb"[^!-~]")


class EdgeClient(Client):
    async def _process_msg(self, sid: int, subject: bytes, reply: bytes, data: bytes, headers: bytes) -> None:
        await super()._process_msg(sid, _UNPRINTABLE.sub(b"?", subject), _UNPRINTABLE.sub(b"?", reply), data, b"")
