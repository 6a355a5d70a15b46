"""An index of a game's rulings, so that the referee finds the few that it needs without reading them all."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from emlin.contracts.patterns.game import Outcome
from emlin.platform.persistent import PersistentMap

Posts = PersistentMap[str, None]

_NO_POSTS = Posts()


class Group(NamedTuple):
    """The label of rulings that all score the same, unless they are standing."""

    player: str
    outcome: Outcome
    is_edited: bool
    is_pardoned: bool


@dataclass(frozen=True)
class RulingIndex:
    labels: PersistentMap[str, frozenset[Hashable]] = field(default_factory=PersistentMap)  # By post.
    posts: PersistentMap[Hashable, Posts] = field(default_factory=PersistentMap)  # By label; none is empty.

    def labelled(self, label: Hashable) -> Posts:
        return self.posts.get(label, _NO_POSTS)

    def groups(self) -> dict[Group, Posts]:
        return {group: self.posts[group] for group in sorted(each for each in self.posts if isinstance(each, Group))}

    def with_labels(self, post: str, labels: frozenset[Hashable]) -> "RulingIndex":
        """Give the index with these labels in place of those that the post had."""
        posts = self.posts
        for label in labels ^ self.labels.get(post, frozenset()):
            others = self.labelled(label)
            members = others.with_item(post, None) if label in labels else others.without(post)
            posts = posts.with_item(label, members) if members else posts.without(label)
        return RulingIndex(self.labels.with_item(post, labels), posts)
