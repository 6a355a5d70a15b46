/* An untrusted Cap'n Proto message. After a fault, every read gives an empty value. */
#pragma once
#include "loong/api.h"

#define SEGMENTS_MAX 512

struct message {
    const char *fault;
    uint64_t *words;
    uint32_t segment_count;
    uint32_t starts[SEGMENTS_MAX + 1]; /* Each segment's first word, and the end of the last. */
    int64_t visits_left;                 /* Words that may still be visited: pointers can share their targets. */
};

struct record {
    uint32_t segment, start; /* Its first word, in the whole message. */
    uint32_t data_words, pointer_count;
    bool is_null;
};

struct list {
    struct record first;
    uint32_t count;
};

enum element { BYTES = 2, TWO_BYTES = 3, RECORDS = 7 };

static inline void refuse(struct message *message, const char *fault)
{
    if (!message->fault)
        message->fault = fault;
}

static inline struct record element_of(struct list list, uint32_t index)
{
    list.first.start += index * (list.first.data_words + list.first.pointer_count);
    return list.first;
}

/* Data beyond a record's stored size reads as zero. */
static inline uint64_t data_at(const struct message *message, struct record record, uint32_t byte)
{
    return byte / 8 < record.data_words ? message->words[record.start + byte / 8] >> byte % 8 * 8 : 0;
}
