"""Having the referee check a group puzzle."""

from emlin.client.session import LONG_POLL_SECONDS, Client
from emlin.contracts.groups import GroupPuzzle, Report
from emlin.contracts.groups.requests import GroupsAnswer


async def check_groups(client: Client, puzzle: GroupPuzzle | str, **options: object) -> Report:
    """Get the verdict and the next moves. `puzzle` may be text in any format; `options` are a GroupsQuestion's.

    Raises Refused if the puzzle cannot be read. No other player can see that you asked.
    """
    source = puzzle if isinstance(puzzle, str) else puzzle.model_dump_json()
    while True:
        answer = await client.ask("groups", GroupsAnswer, puzzle=source, wait=LONG_POLL_SECONDS, **options)
        if answer.report:
            return answer.report
