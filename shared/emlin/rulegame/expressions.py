"""Compiles the rule language's expressions, whose values are sets, to functions of their variables' values."""

import operator
from collections.abc import Callable, Set
from typing import Any, NamedTuple

from emlin.errors import BadInput
from emlin.rulegame.tokens import Tokens, deeper, is_number, is_quoted
from emlin.rulegame.variables import Kind, Value, Variable, variable

PAIRS_MAX = 1000  # For one operator. Products of lists could otherwise grow without bound.

Values = tuple[Value | None, ...]  # One for each of the atom's variables.
Evaluate = Callable[[Values], Set[Any]]

TRUE, EMPTY = frozenset([1]), frozenset[Value]()
_NUMBERS = frozenset[Kind](["number"])


def _quotient(left: int, right: int) -> int:
    return abs(left) // abs(right) * (-1 if (left < 0) != (right < 0) else 1)


def _remainder(left: int, right: int) -> int:
    return left - right * _quotient(left, right)


_PRODUCTS = {"*": operator.mul, "/": _quotient, "%": _remainder}
_SUMS = {"+": operator.add, "-": operator.sub}
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_COMPARISONS = {"==": operator.eq, "!=": operator.ne, **_ORDERINGS}


class Expression(NamedTuple):
    """A compiled expression, with bounds on its value that are checked beforehand, so that it cannot fail in play."""

    evaluate: Evaluate
    kinds: frozenset[Kind] = _NUMBERS
    size: int = 1  # The most values that it can have.
    depth: int = 1


class Compiler:
    """Reads the expressions of one atom, which share its list of variables. Raises BadInput."""

    def __init__(self, tokens: Tokens) -> None:
        self.variables: dict[str, Variable] = {}
        self._tokens = tokens
        self._open = 0

    def expression(self) -> Expression:
        left = self._sum()
        if self._tokens.peek() in _COMPARISONS:
            return _comparison(left, self._tokens.take(), self._sum())
        return left

    def containing(self, path: list[str]) -> Evaluate:
        """Compile the condition that the next expression has this variable's value among its own."""
        wanted, offered = self._variable(path).evaluate, self.expression().evaluate
        return lambda values: wanted(values) & offered(values)

    def _sum(self) -> Expression:
        left = self._product()
        while self._tokens.peek() in _SUMS:
            left = _arithmetic(left, self._tokens.take(), self._product())
        return left

    def _product(self) -> Expression:
        left = self._operand()
        while self._tokens.peek() in _PRODUCTS:
            left = _arithmetic(left, self._tokens.take(), self._operand())
        return left

    def _operand(self) -> Expression:
        self._open = deeper(self._open)
        operand = self._compound() or self._simple()
        self._open -= 1
        return operand

    def _compound(self) -> Expression | None:
        tokens = self._tokens
        if tokens.skip("!"):
            negated = self._operand()
            return Expression(lambda values: EMPTY if negated.evaluate(values) else TRUE, depth=deeper(negated.depth))
        if tokens.skip("("):
            inner = self.expression()
            tokens.expect(")")
            return inner
        return _union(tokens.one_or_list(self.expression)) if tokens.peek() == "[" else None

    def _simple(self) -> Expression:
        tokens = self._tokens
        if tokens.skip("-"):
            return _constant(-tokens.number("a number, since a minus sign may prefix only that (write 0-p)"), "number")
        if is_number(tokens.peek()):
            return _constant(tokens.number("a number"), "number")
        if is_quoted(tokens.peek()):
            return _constant(tokens.take()[1:-1], "text")
        path = [tokens.name("a number, a variable or a list")]
        while tokens.skip("."):
            path.append(tokens.name("the name of a property"))
        return self._variable(path)

    def _variable(self, path: list[str]) -> Expression:
        if not (found := variable(path)):
            return Expression(lambda _: EMPTY)
        self.variables.setdefault(name := ".".join(path), found)
        index = list(self.variables).index(name)
        return Expression(lambda values: EMPTY if values[index] is None else {values[index]}, frozenset([found.kind]))


def _pairs(left: Expression, sign: str, right: Expression) -> int:
    if left.size * right.size > PAIRS_MAX:
        raise BadInput(f"a {sign} would have to combine more than {PAIRS_MAX} pairs of values")
    return left.size * right.size


def _constant(value: Value, kind: Kind) -> Expression:
    only = frozenset([value])
    return Expression(lambda _: only, frozenset([kind]))


def _union(parts: list[Expression]) -> Expression:
    return Expression(
        lambda values: {value for part in parts for value in part.evaluate(values)},
        frozenset(kind for part in parts for kind in part.kinds),
        sum(part.size for part in parts),
        deeper(*(part.depth for part in parts)),
    )


def _arithmetic(left: Expression, sign: str, right: Expression) -> Expression:
    if others := (left.kinds | right.kinds) - _NUMBERS:
        raise BadInput(f"{sign} is applied to {'text' if 'text' in others else 'a piece'}; arithmetic needs numbers")
    apply, divides = (_PRODUCTS | _SUMS)[sign], sign in "/%"

    def evaluate(values: Values) -> Set[Value]:
        lefts = left.evaluate(values)
        return {apply(a, b) for b in right.evaluate(values) if b or not divides for a in lefts}

    return Expression(evaluate, _NUMBERS, _pairs(left, sign, right), deeper(left.depth, right.depth))


def _comparison(left: Expression, sign: str, right: Expression) -> Expression:
    holds, is_ordering = _COMPARISONS[sign], sign in _ORDERINGS

    def evaluate(values: Values) -> Set[Value]:
        lefts, rights = left.evaluate(values), right.evaluate(values)
        if not (lefts and rights):
            return lefts  # A quirk of the language, which existing rules rely on.
        pairs = ((a, b) for a in lefts for b in rights if not is_ordering or type(a) is type(b) is int)
        return TRUE if any(holds(a, b) for a, b in pairs) else EMPTY

    _pairs(left, sign, right)
    return Expression(evaluate, left.kinds | _NUMBERS, left.size, deeper(left.depth, right.depth))
