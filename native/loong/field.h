/* Where the pearls and the dragons are, as a replay's events move them. */
#pragma once
#include "loong/message.h"

struct segment {
    int32_t cell, ahead; /* The segment that is one nearer the head, or -1. */
};

struct dragon {
    int32_t head, tail;
    bool has_lived, is_alive;
};

struct place {
    int32_t segments;
    bool has_pearl;
};

struct field {
    struct message *message;
    struct loong_game *game; /* Its count of rounds is also the round from which a change shows. */
    struct place *places;
    struct dragon *dragons;
    struct segment *segments;
    size_t dragon_room, segment_room, segment_count;
    int32_t spare; /* A chain of segments to use again, or -1. */
};

/* Makes room for `count` items, with the new ones zeroed. False, and a fault, if it cannot. */
bool loong_make_room(struct message *message, void *items, size_t *room, size_t count, size_t item_size);

void loong_set_pearl(struct field *field, int cell, bool has_pearl);
void loong_spawn(struct field *field, int cell);

/* These give NULL, and a fault, if there is no such dragon. A new one has no body yet. */
struct dragon *loong_dragon(struct field *field, int32_t id, bool must_be_alive);
struct dragon *loong_add_dragon(struct field *field, int32_t id);

void loong_add_head(struct field *field, struct dragon *dragon, int cell);

/* Removes segments from the back until the last is on `tail`; all of them if that is -1. */
void loong_trim(struct field *field, struct dragon *dragon, int tail);

/* While events are read, a tile's `occupied` holds the rounds at which it changed. This turns them into spans. */
void loong_finish_field(struct field *field, int cells);
