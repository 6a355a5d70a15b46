"""Creating and writing to a JetStream stream, whether of events or of jobs."""

from dataclasses import replace

from nats.js import JetStreamContext
from nats.js.api import StreamConfig
from nats.js.errors import APIError

from emlin.errors import Unreachable

STORE_FULL_CODES = (10002, 10023, 10047)  # For a message in the account, and in the server; and for a stream's limit.
_TOO_FEW_NODES = 10005
_COPY_UNDER_WAY = 10158  # A cluster's word for a duplicate, while the nodes have yet to agree on the original.


class StoreFull(Unreachable):
    """NATS has reached a limit on what it may store."""


async def create_stream(jetstream: JetStreamContext, config: StreamConfig, replicas: int) -> None:
    """Create a stream on as many nodes as are up. Before 2.12, NATS will not place a replica on one that is down."""
    try:
        await jetstream.add_stream(replace(config, num_replicas=replicas))
    except APIError as error:
        if error.err_code != _TOO_FEW_NODES or replicas == 1:
            raise
        await create_stream(jetstream, config, replicas - 1)


async def set_replicas(jetstream: JetStreamContext, stream: str, replicas: int) -> None:
    """Set a stream's replicas. Raises NotFoundError if it is missing, and Unreachable if too few nodes are up."""
    config = (await jetstream.stream_info(stream)).config
    if config.num_replicas != replicas:
        try:
            await jetstream.update_stream(config, num_replicas=replicas)
        except APIError as error:
            if error.err_code != _TOO_FEW_NODES:
                raise
            raise Unreachable(
                f"the stream {stream} has {config.num_replicas} of {replicas} replicas, as too few NATS nodes are up"
            ) from None


async def store(jetstream: JetStreamContext, subject: str, message: bytes, headers: dict[str, str]) -> None:
    """Publish and await the ack. Raises APIError if the stream refuses the message, and StoreFull if it is full."""
    try:
        await jetstream.publish(subject, message, timeout=5, headers=headers)
    except APIError as error:
        if error.err_code in STORE_FULL_CODES:
            raise StoreFull("NATS has no room for one event; raise max_file_store, or the account's limit") from None
        if error.err_code != _COPY_UNDER_WAY:
            raise
