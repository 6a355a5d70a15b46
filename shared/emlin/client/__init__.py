"""Playing from Python, over the public protocol. See docs/bots.md."""

from emlin.client.session import Client, connect, event_of
from emlin.contracts.bots import Checked, FeedItem, Receipt, Refused, Status
from emlin.contracts.preview import Preview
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
