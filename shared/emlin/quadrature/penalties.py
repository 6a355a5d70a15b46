"""Decides a game's outcome from the board and the bots' faults, and explains it."""

from collections.abc import Sequence

from emlin.contracts.quadrature.events import ABANDONED, Fault, Outcome

DISQUALIFYING = frozenset({"exception", "crash", "thread", "memory"})
PLIES_MAX = 10_000  # Two bots could take and retake men for longer than anyone would wait.


def outcome_of(ending: tuple[int | None, str] | None, plies: int, faults: Sequence[Fault]) -> Outcome:
    """Decide who won. A fault outweighs the board, even one in endGame. If both bots are at fault, neither wins."""
    winner, cause = ending or (None, "length")
    if faults:
        blameless = {1, 2} - {fault.colour for fault in faults}
        winner = next(iter(blameless), None)
        cause = "disqualification" if any(fault.cause in DISQUALIFYING for fault in faults) else "forfeit"
    return Outcome.model_validate({"winner": winner, "cause": cause, "plies": plies, "faults": faults})


def explain(outcome: Outcome, names: Sequence[str]) -> str:
    """Put the result and its cause into words. A fault's detail is the bot's own text."""
    if outcome == ABANDONED:
        return "abandoned with no result, since it kept stopping the processes that played it"
    result = f"{names[outcome.winner - 1]} wins" if outcome.winner else "nobody wins" if outcome.faults else "drawn"
    if outcome.faults:
        return f"{result}: " + "; ".join(explain_fault(fault, names[fault.colour - 1]) for fault in outcome.faults)
    return f"{result} {_CAUSES[outcome.cause]}"


def explain_fault(fault: Fault, name: str) -> str:
    penalty = "is disqualified" if fault.cause in DISQUALIFYING else "forfeits"
    return f"{name} {penalty} ({fault.cause} in {fault.call}: {fault.detail})"


_CAUSES = {
    "reduction": "by reduction",
    "home_plate": "on the home plate",
    "repetition": "by repetition",
    "no_moves": "with no move for either side",
    "length": f"after {PLIES_MAX} plies",
}
