"""What the referee does about a player's post, and about an edit to one."""

from typing import Literal

from emlin.contracts.patterns.game import EntryEdited, MorePosted, MovePlayed, PostIgnored, RequestDeferred, Topic
from emlin.contracts.patterns.host import HostAlerted
from emlin.contracts.patterns.venue import Cause, EditRead, PostRead
from emlin.patterns import announcements
from emlin.patterns.announcements import ADVICE, Remark
from emlin.patterns.changes import announce_changes
from emlin.patterns.clock import next_start
from emlin.patterns.game import Game
from emlin.patterns.phases import answer
from emlin.patterns.series import Series
from emlin.patterns.table import ACCEPTED, key_of
from emlin.platform.decider import Draft

_TOPICS: tuple[Topic, ...] = ("status", "patterns")


def take_post(draft: Draft[Series], post: PostRead) -> None:
    game = draft.state.game
    if post.kind == "more":
        _take_batch(draft, post)
    elif post.cause:
        advice = f"not a submission ({post.cause}): {ADVICE[post.cause]}. No penalty; you may post again at once."
        _ignore(draft, post, post.cause, advice, aloud=bool(game and game.in_play))
    elif post.puzzle and not (game and game.in_play):
        _ignore(draft, post, "out-of-season", _wrong_phase_reason(game, post))

    if game and game.in_play:
        _take_move(draft, game, post)
    for topic in _TOPICS:
        if topic in post.commands:
            _take_request(draft, topic, post)


def take_edit(draft: Draft[Series], edit: EditRead) -> None:
    game = draft.state.game
    if not game or game.phase in ("start", "final") or edit.post in game.edited:
        return
    if not (ruling := game.table.rulings.get(edit.post)):
        return
    if edit.marked:
        draft.add(EntryEdited(game=game.number, post=edit.post))
        if ruling.ordinal and ruling.outcome in ACCEPTED:
            reason = "edited: it keeps its place, judged as first posted"
            draft.add(*announcements.adjustment(draft.state, [(ruling, reason)]))
    elif not edit.puzzle or key_of(edit.puzzle) != key_of(ruling.puzzle):
        change = f"post {edit.post} in game {game.number} had its grid or rating changed without an edit mark"
        draft.add(HostAlerted(text=f"{change}; it is judged as first posted"))


def _take_move(draft: Draft[Series], game: Game, post: PostRead) -> None:
    commands = [command for command in post.commands if command in ("resign", "re-sign")]
    command = commands[-1] if commands else None
    if not (post.puzzle or command) or _is_over_limit(draft, game, post, 1):
        return
    author = {"post": post.post, "player": post.player, "name": post.name}
    draft.add(MovePlayed(game=game.number, at=post.at, puzzle=post.puzzle, command=command, **author))
    entries, every = draft.state.current.table.entries, game.rules.entry_status
    if entries > game.table.entries and every and entries % every == 0 and "status" not in post.commands:
        # It waits a little for the entry's rating, or every automatic status would show an unverified one.
        waiting = game.deferred.get("status")
        until = waiting.until if waiting else post.at + game.rules.wait_post
        draft.add(RequestDeferred(game=game.number, topic="status", until=until, or_rated=True))
    announce_changes(draft)


def _take_batch(draft: Draft[Series], post: PostRead) -> None:
    game = draft.state.game
    if not game or not _accepts_extras(game, post):
        text = "extra puzzles are taken only from the close of a game until the next one starts."
        _ignore(draft, post, "out-of-season", text)
    elif not _is_over_limit(draft, game, post, len(post.items) or 1):
        author = {"post": post.post, "player": post.player, "name": post.name}
        draft.add(MorePosted(game=game.number, at=post.at, items=post.items, **author))
        announce_changes(draft)


def _take_request(draft: Draft[Series], topic: Topic, post: PostRead) -> None:
    """Answer a request, unless one was answered lately. Those that have to wait get one answer between them."""
    game = draft.state.game
    if not game or topic not in game.answered or post.at >= game.answered[topic] + game.rules.wait_post:
        answer(draft, topic, post.at)
    elif topic not in game.deferred:
        draft.add(RequestDeferred(game=game.number, topic=topic, until=game.answered[topic] + game.rules.wait_post))


def _accepts_extras(game: Game, post: PostRead) -> bool:
    return game.phase == "closed" or (game.phase == "final" and post.at < next_start(game))


def _wrong_phase_reason(game: Game | None, post: PostRead) -> str:
    text = "no game is open, so this is not an entry. No penalty"
    if game and _accepts_extras(game, post):
        return f"{text}; you may send it on one line under {game.rules.control_line('more')}."
    return f"{text}."


def _is_over_limit(draft: Draft[Series], game: Game, post: PostRead, moves: int) -> bool:
    if game.move_counts.get(post.player, 0) + moves <= game.rules.moves_max:
        return False
    _ignore(draft, post, "too-many", f"ignored: a player has at most {game.rules.moves_max} moves in a game.")
    return True


def _ignore(
    draft: Draft[Series],
    post: PostRead,
    reason: Cause | Literal["out-of-season", "too-many"],
    text: str,
    *,
    aloud: bool = True,
) -> None:
    draft.add(PostIgnored(post=post.post, player=post.player, reason=reason, detail=text))
    if aloud:
        draft.add(*announcements.notice(draft.state, [Remark(post.post, post.name, post.at, text)]))
