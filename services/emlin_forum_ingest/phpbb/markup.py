"""A rendered message, read back into prose, code blocks and quotes, and written again as BBCode."""

import hashlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from emlin.patterns.layout import plain

DEPTH_MAX = 100  # Markup nested deeper than this is left out.

_LINE_ENDERS = frozenset({"div", "p", "li", "ul", "ol", "dl", "dt", "dd", "tr", "table", "hr", "pre"})
_UNSHOWN = frozenset({"script", "style", "cite", "-comment"})
_STYLE = re.compile(r"font-size|(?<![\w-])color")
_STYLE_END = re.compile(r"\[/(size|color)\]", re.IGNORECASE)
_BLOCK_TAG = re.compile(r"\[(?=/?(code|quote))", re.IGNORECASE)
_WIDE_BRACKET = "\uff3b"


class Code(NamedTuple):
    text: str
    styled: bool = False  # Whether it was typed inside a size or a colour.


class Quote(NamedTuple):
    author: str | None
    body: "Body"


Piece = str | Code | Quote
Body = tuple[Piece, ...]


def has_class(node: LexborNode, name: str) -> bool:
    return name in (node.attributes.get("class") or "").split()


def words(node: LexborNode | None) -> str:
    """Give an element's text on one line."""
    return " ".join("".join(_characters(node)).split()) if node else ""


def read_body(content: LexborNode, depth: int = 0) -> Body:
    body: list[Piece] = []
    prose: list[str] = []
    for piece in _pieces(content, depth, styled=False):
        if isinstance(piece, str):
            prose.append(piece)
        else:
            body += [_tidy("".join(prose)).strip(), piece]
            prose = []
    return tuple(piece for piece in (*body, _tidy("".join(prose)).strip()) if piece)


def to_bbcode(body: Body) -> str:
    """Write a message as BBCode. Only what the board showed as a block becomes one, so no quote can break out."""
    lines = []
    for piece in body:
        match piece:
            case Quote(author, quoted):
                name = f'="{plain(author)[:64]}"' if author else ""
                lines.append(f"[quote{name}]\n{to_bbcode(quoted)}\n[/quote]")
            case Code(text, styled):
                block = f"[code]\n{_BLOCK_TAG.sub(_WIDE_BRACKET, text)}\n[/code]"
                lines.append(f"[size=100]{block}[/size]" if styled else block)
            case str():
                lines.append(_BLOCK_TAG.sub(_WIDE_BRACKET, piece))
    return "\n".join(lines)


def digest(body: Body) -> str:
    """Hash a message, whatever its spacing and style, and whatever the board now calls a quoted member."""
    return hashlib.sha256(_essence(body).encode()).hexdigest()[:16]


def _essence(body: Body) -> str:
    texts = (
        f"<{_essence(piece.body)}>" if isinstance(piece, Quote) else piece.text if isinstance(piece, Code) else piece
        for piece in body
    )
    return "".join(_STYLE_END.sub("", "".join(texts)).split())


def _pieces(parent: LexborNode, depth: int, styled: bool) -> Iterator[Piece]:
    if depth > DEPTH_MAX:
        return
    for node in parent.iter(include_text=True):
        if node.tag == "-text":
            yield _own_text(node).replace("\n", " ")
        elif node.tag in ("br", "img"):
            yield _own_text(node)
        elif node.tag == "blockquote":
            yield Quote(_quoted_author(node), read_body(node, depth + 1))
        elif has_class(node, "codebox") and (code := node.css_first("code")):
            yield Code(_tidy("".join(_characters(code))), styled or _interrupts_style(node))
        elif node.tag not in _UNSHOWN:
            edge = "\n" if node.tag in _LINE_ENDERS else ""
            yield edge
            yield from _pieces(node, depth + 1, styled or _is_style(node))
            yield edge


def _characters(parent: LexborNode) -> Iterator[str]:
    return map(_own_text, parent.traverse(include_text=True))


def _own_text(node: LexborNode) -> str:
    match node.tag:
        case "-text":
            text = node.text_content or ""
            return text.removeprefix("\n") if node.prev and node.prev.tag == "br" else text
        case "br":
            return "\n"
        case "img":
            return node.attributes.get("alt") or ""
    return ""


def _tidy(text: str) -> str:
    return "\n".join(line.rstrip(" \t") for line in text.replace("\xa0", " ").split("\n")).strip("\n")


def _is_style(node: LexborNode) -> bool:
    return node.tag == "span" and _STYLE.search(node.attributes.get("style") or "") is not None


def _interrupts_style(block: LexborNode) -> bool:
    """Whether a block has cut a style short, as it does from 3.2, leaving the closing tag over as text."""
    before, after = block.prev, block.next
    if before and before.tag == "-text" and not _own_text(before).strip():
        before = before.prev
    if not (before and _is_style(before)):
        return False
    while after and not (after.tag == "-text" and _STYLE_END.search(_own_text(after))):
        after = after.next
    return after is not None


def _quoted_author(quote: LexborNode) -> str | None:
    if has_class(quote, "uncited") or not (cite := quote.css_first("cite")):
        return None
    return words(cite).rpartition(" wrote:")[0] or words(cite.css_first("a") or cite)
