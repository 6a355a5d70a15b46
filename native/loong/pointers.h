/* Follows Cap'n Proto's pointers. Nothing is read until it is known to lie within its segment. */
#pragma once
#include "loong/message.h"

/* The record in a pointer slot of `parent`. */
struct record loong_record_at(struct message *message, struct record parent, uint32_t slot);

/* The list in a pointer slot of `parent`. */
struct list loong_list_at(struct message *message, struct record parent, uint32_t slot, enum element element);

static inline struct record root_of(struct message *message)
{
    return loong_record_at(message, (struct record){.start = message->starts[0], .pointer_count = 1}, 0);
}
