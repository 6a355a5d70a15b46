"""What the two streams have in common."""

from nats.js import JetStreamContext
from nats.js.errors import APIError

from emlin.errors import Unreachable

_NO_ROOM = (10002, 10023)  # In the account, and in the server.
_COPY_UNDER_WAY = 10158  # A cluster's word for a duplicate, while the nodes have yet to agree on the original.


async def set_replicas(jetstream: JetStreamContext, stream: str, replicas: int) -> None:
    """Raises NotFoundError if there is no such stream. `add_stream` refuses to change one."""
    config = (await jetstream.stream_info(stream)).config
    if config.num_replicas != replicas:
        await jetstream.update_stream(config, num_replicas=replicas)


async def store(jetstream: JetStreamContext, subject: str, message: bytes, headers: dict[str, str]) -> None:
    """Raises APIError if the stream refuses the message, and Unreachable if there is no room for it."""
    try:
        await jetstream.publish(subject, message, timeout=5, headers=headers)
    except APIError as error:
        if error.err_code in _NO_ROOM:
            raise Unreachable("NATS has no room for the log; raise max_file_store, or the account's limit") from None
        if error.err_code != _COPY_UNDER_WAY:
            raise
