"""Splits one line of a rule file into tokens, and gives the parser its means of reading them."""

import re
from collections.abc import Callable
from typing import NoReturn, TypeVar

from emlin.errors import BadInput

DIGITS_MAX = 9
DEPTH_MAX = 50
LEVEL_5 = "level 5 (pieces that are images, with properties of their own), which emlin does not play"

Item = TypeVar("Item")

_TOKEN = re.compile(r'\s*(?:(#.*)|("[^"]*"|[0-9]+|[^\W\d]\w*|\.\.|[=!<>]=|\S))')


def is_number(token: str) -> bool:
    return token.isascii() and token.isdigit()


def is_quoted(token: str) -> bool:
    return len(token) > 1 and token[0] == '"'


def is_name(token: str) -> bool:
    return token.isidentifier() or is_quoted(token)


def deeper(*depths: int) -> int:
    if max(depths) >= DEPTH_MAX:
        raise BadInput(f"a list or an expression is nested more than {DEPTH_MAX} deep")
    return max(depths) + 1


class Tokens:
    """A cursor over a line's tokens. A method that takes one raises BadInput if it is not what is wanted."""

    def __init__(self, line: str) -> None:
        self._tokens = [match[2] for match in _TOKEN.finditer(line.rstrip()) if match[2]]
        self._next = 0

    def peek(self, ahead: int = 0) -> str:
        """Return a coming token without taking it, or "" at the end of the line."""
        return self._tokens[self._next + ahead] if self._next + ahead < len(self._tokens) else ""

    def fields(self) -> list[list[str]]:
        """Return the tokens of each field that is left in this atom, without taking them."""
        fields: list[list[str]] = [[]]
        ahead = depth = 0
        while (token := self.peek(ahead)) and (depth or token != ")"):
            depth += (token in ("[", "(")) - (token in ("]", ")"))
            if token == "," and not depth:
                fields.append([])
            else:
                fields[-1].append(token)
            ahead += 1
        return fields

    def take(self) -> str:
        self._next += 1
        return self._tokens[self._next - 1]

    def skip(self, token: str) -> bool:
        """Take this token if it comes next, and say whether it did."""
        return self.peek() == token and bool(self.take())

    def expect(self, token: str, wanted: str | None = None) -> None:
        if not self.skip(token):
            self.fail(wanted or f"'{token}'")

    def name(self, wanted: str) -> str:
        return self.take() if self.peek().isidentifier() else self.fail(wanted)

    def number(self, wanted: str) -> int:
        if not is_number(self.peek()):
            self.fail(wanted)
        if len(self.peek()) > DIGITS_MAX:
            raise BadInput(f"the number {self.peek()[:20]} has more than {DIGITS_MAX} digits")
        return int(self.take())

    def one_or_list(self, item: Callable[[], Item]) -> list[Item]:
        if not self.skip("["):
            return [item()]
        if self.peek() == "]":
            raise BadInput("a list needs at least one element")
        items = [item()]
        while self.skip(","):
            items.append(item())
        self.expect("]", "',' or ']'")
        return items

    def flattened(self, item: Callable[[], Item], depth: int = 0) -> list[Item]:
        """Read one item, or all those in any nest of lists and parentheses."""
        if self.skip("("):
            items = self.flattened(item, deeper(depth))
            self.expect(")")
            return items
        if self.peek() != "[":
            return [item()]
        return [each for part in self.one_or_list(lambda: self.flattened(item, deeper(depth))) for each in part]

    def fail(self, wanted: str) -> NoReturn:
        if self.peek() == "..":
            raise BadInput(f"a range such as [1..3] belongs to {LEVEL_5}; list the values")
        if self.peek() == '"':
            raise BadInput('a " is never closed')
        found = repr(self.peek()[:40]) if self.peek() else "the end of the line"
        before = "".join(self._tokens[max(0, self._next - 8) : self._next])[-40:]
        raise BadInput(f"expected {wanted}, but found {found}" + (f" after {before!r}" if before else ""))
