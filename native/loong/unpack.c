#include "loong/unpack.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are read as they are stored");

#define TABLE_WORDS_MAX (SEGMENTS_MAX / 2 + 1)
#define RUN_WORDS_MAX 255
#define VISITS_PER_WORD 4

static const char TRUNCATED[] = "it is truncated, or it is no replay";

struct input {
    const uint8_t *next, *end;
};

/* Unpacks until there are `wanted` words, or more if a run goes past that. Gives how many there are, or 0. */
static size_t unpack_words(struct input *input, uint64_t *words, size_t count, size_t wanted)
{
    const uint8_t *next = input->next, *end = input->end;
    while (count < wanted) {
        if (next == end)
            return 0;
        unsigned tag = *next++;
        uint64_t word = 0;
        for (unsigned left = tag; left; left &= left - 1) {
            if (next == end)
                return 0;
            word |= (uint64_t)*next++ << 8 * __builtin_ctz(left);
        }
        words[count++] = word;
        if (tag != 0 && tag != 0xff)
            continue;
        if (next == end)
            return 0;
        size_t run = *next++;
        if (tag == 0) {
            memset(words + count, 0, run * 8);
        } else if ((size_t)(end - next) >= run * 8) {
            memcpy(words + count, next, run * 8);
            next += run * 8;
        } else {
            return 0;
        }
        count += run;
    }
    input->next = next;
    return count;
}

static const char *unpack(struct message *message, struct input input)
{
    uint64_t table[TABLE_WORDS_MAX + RUN_WORDS_MAX];
    size_t count = unpack_words(&input, table, 0, 1);
    if (!count)
        return TRUNCATED;
    if ((uint32_t)table[0] >= SEGMENTS_MAX)
        return "it is no replay, or it has more than 512 segments";
    uint32_t segment_count = (uint32_t)table[0] + 1;
    uint64_t total = segment_count / 2 + 1;
    if (!(count = unpack_words(&input, table, count, total)))
        return TRUNCATED;
    for (uint32_t segment = 0; segment < segment_count; segment++) {
        message->starts[segment] = total;
        total += (uint32_t)(table[(segment + 1) / 2] >> (segment + 1) % 2 * 32);
        if (total > LOONG_UNPACKED_BYTES_MAX / 8)
            return "it is no replay, or it unpacks to more than the limit of 256 MiB";
    }
    message->starts[segment_count] = total;
    if (message->starts[0] == message->starts[1])
        return "it is empty, or it is no replay";
    if (!(message->words = malloc((total + RUN_WORDS_MAX) * 8)))
        return "there is not enough memory to unpack it";
    memcpy(message->words, table, count * 8);
    if (!(count = unpack_words(&input, message->words, count, total)))
        return TRUNCATED;
    if (count > total || input.next != input.end)
        return "it is malformed: there is data after its end";
    message->segment_count = segment_count;
    message->visits_left = total * VISITS_PER_WORD;
    return NULL;
}

void loong_unpack(struct message *message, const uint8_t *packed, size_t size)
{
    message->fault = unpack(message, (struct input){packed, packed + size});
}
