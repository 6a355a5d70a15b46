"""Plain, slow statements of the rules, which share nothing with the code under test."""

from itertools import combinations

from pysat.solvers import Cadical195


def clauses_of(puzzle):
    size, symbols = puzzle.symbols, range(1, puzzle.symbols + 1)
    choices = [[cell * size + symbol for symbol in symbols] for cell in range(len(puzzle.cells))]
    choices += [[cell * size + symbol for cell in group] for group in puzzle.groups for symbol in symbols]
    givens = [[cell * size + value] for cell, value in enumerate(puzzle.givens) if value]
    return givens + choices + [[-one, -other] for choice in choices for one, other in combinations(choice, 2)]


def sat_verdict(puzzle):
    with Cadical195(bootstrap_with=clauses_of(puzzle)) as solver:
        if not solver.solve():
            return "broken"
        solver.add_clause([-literal for literal in solver.get_model() if literal > 0])
        return "ambiguous" if solver.solve() else "unique"


def is_solution(puzzle, values):
    symbols = set(range(1, puzzle.symbols + 1))
    keeps_givens = all(given in (0, value) for given, value in zip(puzzle.givens, values, strict=True))
    return keeps_givens and set(values) <= symbols and all({values[c] for c in g} == symbols for g in puzzle.groups)


def assert_proves_itself(report):
    puzzle = report.puzzle
    if report.verdict == "unique":
        assert is_solution(puzzle, report.solution)
    elif report.verdict == "ambiguous":
        one, other = report.two_solutions
        assert is_solution(puzzle, one)
        assert is_solution(puzzle, other)
        assert report.differing_cells == tuple(cell for cell in range(len(one)) if one[cell] != other[cell]) != ()
    else:
        assert report.verdict == "broken"
        assert report.contradiction.text


def candidates_left(puzzle, largest_subset):
    """Tries every subset of symbols up to that size: 0 is naked singles alone, and 1 adds hidden singles."""
    symbols = range(1, puzzle.symbols + 1)
    left = [{given} if given else set(symbols) for given in puzzle.givens]
    subsets = [set(subset) for size in range(1, largest_subset + 1) for subset in combinations(symbols, size)]
    before = None
    while before != (before := sum(map(len, left))):
        for group in puzzle.groups:
            for cell in group:
                for peer in group if len(left[cell]) == 1 else ():
                    left[peer] -= left[cell] if peer != cell else set()
            for subset in subsets:
                if len(places := [cell for cell in group if left[cell] & subset]) == len(subset):
                    for cell in places:
                        left[cell] &= subset
    return tuple(tuple(sorted(candidates)) for candidates in left)


class Reader:
    """Checks explanations as a person would: from the board, and from what the explanation itself says."""

    def __init__(self, puzzle):
        self.puzzle, self.values, self.deductions = puzzle, list(puzzle.givens), {}

    def accept_move(self, move):
        for deduction in move.rests_on:
            self.accept_deduction(deduction)
        assert not self.values[move.cell]
        if move.technique == "naked_single":
            self.accept_rivals([move.cell], set(range(1, self.puzzle.symbols + 1)) - {move.symbol}, move.because)
        else:
            assert move.cell in self.puzzle.groups[move.group]
            self.accept_rivals(set(self.puzzle.groups[move.group]) - {move.cell}, [move.symbol], move.because)

    def accept_deduction(self, deduction):
        assert len(deduction.symbols) == (len(deduction.cells) if deduction.technique == "hidden_subset" else 1)
        others = set(self.puzzle.groups[deduction.group]) - set(deduction.cells)
        self.accept_rivals(others, deduction.symbols, deduction.because)
        self.deductions[deduction.number] = deduction

    def accept_contradiction(self, found):
        for step in found.rests_on:
            if step.technique.endswith("single"):
                self.accept_move(step)
                self.values[step.cell] = step.symbol
            else:
                self.accept_deduction(step)
        if found.kind == "empty_cell":
            self.accept_rivals(found.cells, range(1, self.puzzle.symbols + 1), found.because)
        else:
            places = found.cells if len(found.symbols) > 1 else ()
            assert len(places) < len(found.symbols)
            self.accept_rivals(set(self.puzzle.groups[found.group]) - set(places), found.symbols, found.because)

    def accept_rivals(self, cells, symbols, because):
        reasons = {(reason.cell, reason.symbol): reason for reason in because}
        for cell in cells:
            for symbol in symbols:
                assert self.rules_out(reasons.get((cell, symbol)) or reasons[cell, None], cell, symbol)

    def rules_out(self, reason, cell, symbol):
        if reason.cause == "filled":
            return self.values[cell] not in (0, symbol)
        if reason.cause == "peer":
            shares = {cell, reason.peer} <= set(self.puzzle.groups[reason.group])
            return shares and reason.peer != cell and self.values[reason.peer] == symbol
        cited = self.deductions[reason.deduction]
        if cited.technique == "hidden_subset":
            return cell in cited.cells and symbol not in cited.symbols
        peers = {peer for group in self.puzzle.groups if cell in group for peer in group} - {cell}
        return cited.symbols == (symbol,) and set(cited.cells) <= peers
