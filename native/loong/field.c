#include <stdlib.h>
#include <string.h>

#include "loong/field.h"
#include "loong/rounds.h"

bool loong_make_room(struct message *message, void *items, size_t *room, size_t count, size_t item_size)
{
    if (count <= *room)
        return true;
    char *grown;
    memcpy(&grown, items, sizeof grown);
    size_t wider = count * 2;
    if (count * item_size > LOONG_UNPACKED_BYTES_MAX || !(grown = realloc(grown, wider * item_size))) {
        refuse(message, "it holds more than there is memory for");
        return false;
    }
    memset(grown + *room * item_size, 0, (wider - *room) * item_size);
    memcpy(items, &grown, sizeof grown);
    *room = wider;
    return true;
}

static bool is_occupied(struct place place)
{
    return place.segments || place.has_pearl;
}

static void change(struct field *field, int cell, int segments, bool has_pearl)
{
    struct place before = field->places[cell], after = {before.segments + segments, has_pearl};
    if (is_occupied(before) != is_occupied(after))
        flip_round(&field->game->tiles[cell].occupied, field->game->rounds);
    field->places[cell] = after;
}

void loong_set_pearl(struct field *field, int cell, bool has_pearl)
{
    change(field, cell, 0, has_pearl);
}

void loong_spawn(struct field *field, int cell)
{
    if (is_occupied(field->places[cell]))
        refuse(field->message, "it is corrupt: a pearl spawns on an occupied tile");
    flip_round(&field->game->tiles[cell].spawned, field->game->rounds - 1);
    field->game->spawns++;
    change(field, cell, 0, true);
}

struct dragon *loong_dragon(struct field *field, int32_t id, bool must_be_alive)
{
    if (id < 0 || (size_t)id >= field->dragon_room || !field->dragons[id].has_lived)
        refuse(field->message, "an event names an unknown dragon");
    else if (must_be_alive && !field->dragons[id].is_alive)
        refuse(field->message, "an event names a dragon that has died");
    return field->message->fault ? NULL : &field->dragons[id];
}

struct dragon *loong_add_dragon(struct field *field, int32_t id)
{
    if (id < 0 || id >= LOONG_DRAGONS_MAX)
        refuse(field->message, "a new dragon's number is not from 0 to 262143");
    else if (loong_make_room(field->message, &field->dragons, &field->dragon_room, id + 1, sizeof(struct dragon)) &&
             field->dragons[id].has_lived)
        refuse(field->message, "a new dragon has the number of an earlier one");
    if (field->message->fault)
        return NULL;
    field->dragons[id] = (struct dragon){.head = -1, .tail = -1, .has_lived = true, .is_alive = true};
    return &field->dragons[id];
}

void loong_add_head(struct field *field, struct dragon *dragon, int cell)
{
    int32_t added = field->spare;
    if (added >= 0)
        field->spare = field->segments[added].ahead;
    else if (loong_make_room(field->message, &field->segments, &field->segment_room, field->segment_count + 1,
                             sizeof(struct segment)))
        added = field->segment_count++;
    else
        return;
    field->segments[added] = (struct segment){cell, -1};
    *(dragon->tail < 0 ? &dragon->tail : &field->segments[dragon->head].ahead) = added;
    dragon->head = added;
    change(field, cell, 1, field->places[cell].has_pearl);
}

void loong_trim(struct field *field, struct dragon *dragon, int tail)
{
    while (dragon->tail >= 0 && field->segments[dragon->tail].cell != tail) {
        int32_t removed = dragon->tail;
        struct segment *segment = &field->segments[removed];
        change(field, segment->cell, -1, field->places[segment->cell].has_pearl);
        dragon->tail = segment->ahead;
        segment->ahead = field->spare;
        field->spare = removed;
    }
    if (tail >= 0 && dragon->tail < 0)
        refuse(field->message, "it is corrupt: a dragon's tail is not on its body");
}

void loong_finish_field(struct field *field, int cells)
{
    for (int cell = 0; cell < cells; cell++) {
        uint64_t carry = 0;
        for (int word = 0; word < LOONG_ROUND_WORDS; word++) {
            uint64_t *bits = &field->game->tiles[cell].occupied.words[word], parity = *bits;
            for (int shift = 1; shift < 64; shift *= 2)
                parity ^= parity << shift;
            parity ^= carry;
            carry = -(parity >> 63);
            *bits = parity & rounds_before(field->game->rounds, word);
        }
    }
}
