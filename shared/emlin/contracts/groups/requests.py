"""The bus request that checks a group puzzle, and its reply."""

from pydantic import JsonValue

from emlin.contracts.base import Model
from emlin.contracts.groups import GroupsQuestion, Report, Text
from emlin.contracts.patterns.requests import ArenaRequest
from emlin.contracts.requests import Call, Wait

# The rater takes these checks from a queue of their own, so that they never wait behind ratings. Logs store its name.
GROUPS_QUEUE = "submission-validator"


class Groups(ArenaRequest, GroupsQuestion):
    daily_account = "checks"
    puzzle: Text | dict[str, JsonValue]  # A file's text in any format, or one of the JSON formats as it is.
    wait: Wait = 5


class GroupsAnswer(Model):
    pending: bool = False  # If so, ask again: the work goes on meanwhile.
    report: Report | None = None


CALLS = {"groups": Call("Check a group puzzle and get its next moves, in private.", Groups, GroupsAnswer)}
