"""Defines the catalogue's filters, which are the same on the page, in the API and on the command line."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, PlainValidator, WithJsonSchema, model_validator

from emlin.contracts.base import Model
from emlin.contracts.values import PostText, Slug
from emlin.sudoku.rating import parse_tenths
from emlin.sudoku.reading import Puzzles, Reader

PASTED_LENGTH_MAX = 16_384


def read_pasted(text: str) -> list[str]:
    """Read the grids in pasted text, in any common layout. Raises ValueError for a fault, or if there is no grid."""
    if len(text) > PASTED_LENGTH_MAX:
        raise ValueError(f"the text is {len(text)} characters, and the limit is {PASTED_LENGTH_MAX}")
    puzzles, faults = Puzzles(), []
    reader = Reader(puzzles, lambda line, cause: faults.append(f"line {line}: {cause}"))
    reader.feed(text.replace("\r\n", "\n"))
    reader.finish()
    if faults or not puzzles.cells:
        raise ValueError(faults[0] if faults else "there is no grid here; paste 81 cells, or nine rows of nine")
    return puzzles.dotted()


def _one_grid(text: str) -> str:
    grid, *others = read_pasted(text)
    if others:
        raise ValueError(f"there are {len(others) + 1} grids here; give one")
    return grid


def _bound(value: object) -> int:
    text = str(value).strip()
    return parse_tenths(f"{text}.0" if text.isdecimal() else text)


Bound = Annotated[int, PlainValidator(_bound), WithJsonSchema({"type": "string", "examples": ["9.0"]})]
Pasted = Annotated[str, AfterValidator(_one_grid)]


class Search(Model):
    model_config = ConfigDict(defer_build=False)  # FastAPI misreads a model of query parameters that is not built.

    er_min: Bound | None = Field(None, description="the lowest ER, such as 9.0")
    er_max: Bound | None = Field(None, description="the highest ER")
    ep_min: Bound | None = Field(None, description="the lowest EP")
    ed_min: Bound | None = Field(None, description="the lowest ED")
    only: Literal["pearls", "diamonds"] | None = Field(None, description="pearls (ER = EP) or diamonds (ER = EP = ED)")
    clues: int | None = Field(None, ge=1, le=81, description="the number of clues")
    player: PostText | None = Field(None, max_length=200, description="a player's name, in any letter case, or id")
    pattern: Pasted | None = Field(None, description="a grid; finds puzzles on its pattern or an isomorphic one")
    isomorph: Pasted | None = Field(None, description="a grid; finds the puzzles that are isomorphic to it")
    arena: Slug | None = Field(None, description="an arena's name")
    game: int | None = Field(None, ge=1, le=10**9, description="a game's number")
    source: Literal["verified", "listed"] | None = Field(
        None, description="verified (rated here) or listed (as another referee published them)"
    )
    order: Literal["hardest", "easiest"] = Field("hardest", description="hardest or easiest first")

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, fields: object) -> object:
        """Drop the empty fields, which a form sends too."""
        if not isinstance(fields, dict):
            return fields
        return {name: value for name, value in fields.items() if value is not None and str(value).strip()}

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.er_min is not None and self.er_max is not None and self.er_min > self.er_max:
            raise ValueError("the lowest ER is above the highest")
        return self
