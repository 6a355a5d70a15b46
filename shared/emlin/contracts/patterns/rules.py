"""The settings of a Patterns Game. A game records them when it starts."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, PlainSerializer, PlainValidator, WithJsonSchema, model_validator

from emlin.contracts.base import Model
from emlin.contracts.sudoku.values import Tenths
from emlin.contracts.values import Duration, Name
from emlin.sudoku.rating import parse_tenths, show_tenths


def show_runs(chosen: Iterable[int], scale: Iterable[int]) -> str:
    """Write ERs, with a-b for three or more that follow each other on the scale."""
    rank = {er: index for index, er in enumerate(sorted(scale))}
    runs: list[list[int]] = []
    for er in sorted(chosen):
        if runs and rank[er] == rank[runs[-1][-1]] + 1:
            runs[-1].append(er)
        else:
            runs.append([er])
    return " ".join(
        f"{show_tenths(run[0])}-{show_tenths(run[-1])}" if len(run) > 2 else " ".join(map(show_tenths, run))
        for run in runs
    )


def _words(value: object) -> list[str]:
    text = " ".join(map(str, value)) if isinstance(value, list) else str(value)
    return re.findall(r"[^\s,;]+", text)


def _list_p(value: object) -> frozenset[int]:
    if isinstance(value, frozenset):
        return value
    ers: set[int] = set()
    for word in _words(value):
        first, _, last = word.partition("-")
        run = range(parse_tenths(first), parse_tenths(last or first) + 1)
        if not run:
            raise ValueError(f"{word} runs backwards")
        ers.update(run)
    return frozenset(ers)


def _list_k(value: object) -> dict[int, int]:
    games = {}
    for word in _words(value):
        er, _, count = word.partition(":")
        if count and not count.isdecimal():
            raise ValueError(f"{word!r} is not an ER and the games in which it was held, such as 11.7:2")
        games[parse_tenths(er)] = int(count or 0)
    return games


def _show_list_p(ers: frozenset[int]) -> str:
    return show_runs(ers, range(1000))


def _show_list_k(games: dict[int, int]) -> str:
    return " ".join(f"{show_tenths(er)}:{count}" for er, count in sorted(games.items()))


ListP = Annotated[
    frozenset[int], PlainValidator(_list_p), PlainSerializer(_show_list_p), WithJsonSchema({"type": "string"})
]
ListK = Annotated[
    dict[int, int], PlainValidator(_list_k), PlainSerializer(_show_list_k), WithJsonSchema({"type": "string"})
]
Mark = Annotated[str, Field(pattern=r"^[^\s\[\]\x00-\x1f]{1,8}$")]
Points = Annotated[int, Field(ge=-1_000_000, le=1_000_000)]
Count = Annotated[int, Field(ge=0, le=1_000_000)]
Clues = Annotated[int, Field(ge=17, le=81)]
Order = Annotated[int, Field(ge=1, le=8)]

STANDARD = {
    "title": "Patterns Game",
    "version": "1.8",
    "daemon": "emlin",
    "rating": "ER/EP/ED",
    "control_prefix": ":::",
    "control_suffix": ":::",
    "rating_min": "1.0",
    "rating_max": "13.0",
    "lightning": 2,
    "clues_min": 19,
    "clues_max": 29,
    "symmetry_min": 2,
    "symmetry_max": 8,
    "constraints": "singles",
    "score_deal": -20,
    "score_error": -50,
    "score_nose": -100,
    "score_more": 0,
    "score_tie": 0,
    "score_rare": 200,
    "score_pd_ep": 5,
    "score_pd_ed": 10,
    "score_pd_base": "2.3",
    "score_pd_min": 0,
    "entry_status": 10,
    "idle_entries": 3,
    "self_trump": False,
    "dispute_orders": 16,
    "rare_games": 3,
    "queue_max": 10,
    "stock": 3,
    "moves_max": 5000,
    "wait_open": "16h",
    "wait_idle": "22h",
    "wait_closed": "2h",
    "wait_start": "16h",
    "wait_final": "5m",
    "wait_submit": "10m",
    "wait_tie": "2m",
    "wait_round": "60m",
    "wait_poll": "5m",
    "wait_next": "10m",
    "wait_mail": "2h",
    "wait_post": "2m",
    "list_p": "1.2 1.5 1.7 2.0 2.3 2.5 2.6 2.8 3.0 3.2 3.4 3.6 3.8 4.0 4.2 4.4-5.2 5.4 5.6-6.2 6.5-11.6 11.8",
    "list_k": "5.3:1 11.7:2 11.9:0",
}

PRACTICE = {
    "title": "Practice Game",
    "wait_open": "2s",
    "wait_idle": "3s",
    "wait_closed": "2s",
    "wait_start": "6s",
    "wait_final": "3s",
    "wait_submit": "0.5s",
    "wait_tie": "1s",
    "wait_round": "1s",
    "wait_poll": "1s",
    "wait_next": "1s",
    "wait_post": "1s",
}


class Grammar(Model):
    """The settings that decide what a post says."""

    control_prefix: Mark
    control_suffix: Mark
    rating_min: Tenths
    rating_max: Tenths

    def control_line(self, words: str) -> str:
        return f"{self.control_prefix} {words} {self.control_suffix}"


class Rules(Grammar):
    """Every setting, with no defaults: a stored game must not change when the standard does."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    title: Name
    version: Name
    daemon: Name
    rating: Name
    lightning: Count
    clues_min: Clues
    clues_max: Clues
    symmetry_min: Order
    symmetry_max: Order
    constraints: Literal["singles", "none"]
    score_deal: Points
    score_error: Points
    score_nose: Points  # For a misrated entry.
    score_more: Points
    score_tie: Points
    score_rare: Points
    score_pd_ep: Points
    score_pd_ed: Points
    score_pd_base: Tenths
    score_pd_min: Points
    entry_status: Count
    idle_entries: Count
    self_trump: bool
    dispute_orders: Annotated[int, Field(ge=0, le=256)]
    rare_games: Annotated[Count, Field(ge=1)]
    queue_max: Count
    stock: Annotated[int, Field(ge=0, le=100)]
    moves_max: Annotated[Count, Field(ge=1)]
    wait_open: Duration
    wait_idle: Duration
    wait_closed: Duration
    wait_start: Duration
    wait_final: Duration
    wait_submit: Duration
    wait_tie: Duration
    wait_round: Duration
    wait_poll: Duration
    wait_next: Duration
    wait_mail: Duration
    wait_post: Duration
    list_p: ListP  # The ERs met in earlier games.
    list_k: ListK  # The ERs seldom met, each with its count of games.

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        for low, high in (
            ("clues_min", "clues_max"),
            ("symmetry_min", "symmetry_max"),
            ("rating_min", "rating_max"),
            ("wait_final", "wait_start"),
        ):
            if getattr(self, low) > getattr(self, high):
                raise ValueError(f"{low} may not be greater than {high}")
        if not self.wait_idle:
            raise ValueError("wait_idle must be more than 0, or a game would go idle at every entry")
        if not any(self.symmetry_min <= order <= self.symmetry_max for order in (1, 2, 4, 8)):
            raise ValueError("a symmetry order is 1, 2, 4 or 8, and none lies from symmetry_min to symmetry_max")
        if both := self.list_p & self.list_k.keys():
            raise ValueError(f"{_show_list_p(frozenset(both))} cannot be on both list_p and list_k")
        return self

    @classmethod
    def standard(cls) -> "Rules":
        """Give version 1.8 of the published rules, with the lists as games 1 to 460 left them."""
        return cls.model_validate(STANDARD)

    def changed(self, changes: Mapping[str, object]) -> "Rules":
        """Copy these rules with some settings replaced, named in any letter case. Raises ValidationError."""
        named = {name.lower().replace("-", "_"): value for name, value in changes.items()}
        return Rules.model_validate(self.model_dump(mode="json") | named)

    @property
    def grammar(self) -> Grammar:
        return Grammar.model_validate(self.model_dump(include=set(Grammar.model_fields)))

    def is_lightning(self, number: int) -> bool:
        return self.lightning > 0 and number % self.lightning == 0
