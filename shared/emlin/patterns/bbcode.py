"""Splits BBCode into prose and code blocks, without what it quotes. Time is linear in the length."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FLAGS = re.IGNORECASE | re.ASCII
_ARGUMENT = r"(?:=[^\]\n]{0,256})?"
_CODE_START = re.compile(rf"\[code{_ARGUMENT}\]", _FLAGS)
_CODE_END = re.compile(r"\[/code\]", _FLAGS)
# phpBB 3.2 and later can write attributes with no name before them: [quote post_id=7 time=9].
_QUOTE_TAG = re.compile(r"(\[quote(?:[= ][^\]\n]{0,256})?\]|\[/quote\])", _FLAGS)
_STYLE_TAG = re.compile(rf"\[(/?)(b|i|u|size|color){_ARGUMENT}\]", _FLAGS)
_SPACES = str.maketrans({"\t": " ", "\xa0": " ", "\r": "\n", "\ufeff": None})


class Part(NamedTuple):
    text: str
    is_code: bool = False
    styled: bool = False


def normalise(text: str) -> str:
    return text.replace("\r\n", "\n").translate(_SPACES)


def without_code_tags(text: str) -> str:
    return _CODE_END.sub("\n", _CODE_START.sub("\n", text))


def parts_of(body: str) -> list[Part]:
    """Split a post into prose and code, in turn. Each boundary is a line break, and prose loses its style tags."""
    parts = []
    depth = {"size": 0, "color": 0}
    prose: list[str] = []
    for part in _unquoted(_split_code(normalise(body))):
        if not part.is_code:
            prose.append(part.text)
            continue
        parts.append(_plain("".join(prose), depth))
        prose = []
        decorated = any(not closing for closing, _ in _STYLE_TAG.findall(part.text))
        parts.append(part._replace(styled=decorated or any(depth.values())))
    return [*parts, _plain("".join(prose), depth)]


def _split_code(text: str) -> Iterator[Part]:
    done = 0
    while (start := _CODE_START.search(text, done)) and (end := _CODE_END.search(text, start.end())):
        yield Part(text[done : start.start()])
        yield Part(text[start.end() : end.start()], is_code=True)
        done = end.end()
    yield Part(text[done:])


def _unquoted(parts: Iterator[Part]) -> list[Part]:
    kept: list[Part] = []
    open_quotes: list[int] = []
    for part in parts:
        if part.is_code:
            kept.append(part)
            continue
        for index, piece in enumerate(_QUOTE_TAG.split(part.text)):
            is_tag = index % 2 == 1
            if is_tag and piece[1] != "/":
                open_quotes.append(len(kept))
            elif is_tag and open_quotes:
                kept[open_quotes.pop() :] = [Part("\n")]
                continue
            kept.append(Part(piece))
    return kept


def _plain(prose: str, depth: dict[str, int]) -> Part:
    """Drop the style tags, counting in `depth` those that stay open."""
    for closing, name in _STYLE_TAG.findall(prose):
        if (tag := name.lower()) in depth:
            depth[tag] = max(0, depth[tag] + (-1 if closing else 1))
    return Part(_STYLE_TAG.sub("", prose))
