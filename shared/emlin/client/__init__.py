"""Playing from Python, over the public protocol. See docs/bots.md."""

from emlin.client.session import Client, connect, event_of
from emlin.contracts.patterns.preview import Preview
from emlin.contracts.patterns.requests import Checked, FeedItem, Receipt, Status
from emlin.contracts.requests import Refused
from emlin.errors import Unreachable

__all__ = [
    "Checked",
    "Client",
    "FeedItem",
    "Preview",
    "Receipt",
    "Refused",
    "Status",
    "Unreachable",
    "connect",
    "event_of",
]
