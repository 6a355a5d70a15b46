"""Enter a number in the Collatz race."""

from argparse import Namespace

from emlin.cli.as_player import as_player
from emlin.cli.command import Command, positive
from emlin.cli.options import add_credential, add_json, report
from emlin.platform.player_connection import PlayerConnection
from emlin_collatz.contracts import Receipt


@as_player
async def enter(options: Namespace, connection: PlayerConnection) -> int:
    receipt = await connection.ask("collatz.enter", Receipt, number=options.number)
    return report(options, "You had entered it already." if receipt.repeated else "Entered.", repeated=receipt.repeated)


def command() -> Command:
    parser = Command("collatz", __doc__, "emlin collatz 27", enter)
    parser.add_argument("number", type=positive)
    add_credential(parser)
    add_json(parser)
    return parser
