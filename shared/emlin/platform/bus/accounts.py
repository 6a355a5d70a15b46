"""The NATS accounts. Bots have their own, with no JetStream, and only the gateway connects to both.

Subject permissions alone would not do: NATS does not check a reply subject against its sender's permissions.
"""

import json
from collections.abc import Mapping

from emlin.contracts.requests import inbox_prefix, request_subject

# A player's id cannot hold a dot, so none can take these names.
SERVICES_USER = "emlin.services"
GATEWAY_USER = "emlin.gateway"


def accounts_block(services_password: str, gateway_password: str, players: Mapping[str, str]) -> str:
    """Write the `accounts` part of a server's configuration. `players` gives each one's password hash."""
    bots = [
        {
            "user": player,
            "password": password_hash,
            "permissions": {
                "publish": {"allow": [request_subject(player, ">")]},
                "subscribe": {"allow": [f"{inbox_prefix(player)}.>", "pub.>"]},
            },
        }
        for player, password_hash in sorted(players.items())
    ]
    accounts = {
        "CORE": {"jetstream": "enabled", "users": [{"user": SERVICES_USER, "password": services_password}]},
        "EDGE": {"users": [{"user": GATEWAY_USER, "password": gateway_password}, *bots]},
    }
    return f"accounts: {json.dumps(accounts, indent=2, ensure_ascii=False)}\n"  # NATS knows no \u escapes.
