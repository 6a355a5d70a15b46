/* Reads a replay's fields, and plays its events out on a field. */
#include <stdlib.h>

#include "loong/field.h"
#include "loong/pointers.h"
#include "loong/rounds.h"
#include "loong/unpack.h"

enum tag { ROUND, TURN, COUNTDOWN, TILE, ACTION, ENGINE_LOG, BOT_LOG, INDICATOR, DRAWING, STEP, SPLIT, DEATH, SONAR };
enum action { TIMED_OUT = -1, MOVE, SPLIT_OFF, SUICIDE };
enum root_slot { EVENTS = 3, RESULT };

struct reader {
    struct loong_replay *replay;
    struct message *message;
    struct loong_board board;
    struct field field;
    struct record event;
    bool is_pearl_phase, with_script;
    size_t script_room;
};

/* Each value that is read goes through here, and so into the script. */
static int64_t note(struct reader *reader, int64_t value)
{
    struct loong_replay *replay = reader->replay;
    if (reader->with_script &&
        loong_make_room(reader->message, &replay->script, &reader->script_room, replay->script_size + 1, sizeof value))
        replay->script[replay->script_size++] = value;
    return value;
}

static int32_t int_at(struct reader *reader, uint32_t byte)
{
    return note(reader, (int32_t)data_at(reader->message, reader->event, byte));
}

static uint16_t enum_at(struct reader *reader, uint32_t byte)
{
    return note(reader, (uint16_t)data_at(reader->message, reader->event, byte));
}

static int direction(struct reader *reader, uint16_t value)
{
    if (value > 3)
        refuse(reader->message, "an event names an unknown direction");
    return note(reader, value);
}

static int cell_of(struct reader *reader, struct record point)
{
    uint32_t x = data_at(reader->message, point, 0), y = data_at(reader->message, point, 4);
    if (x < (uint32_t)reader->board.width && y < (uint32_t)reader->board.height)
        return note(reader, y * reader->board.width + x);
    refuse(reader->message, "an event names a tile that is off the board");
    return 0;
}

static int cell_at(struct reader *reader, uint32_t slot)
{
    return cell_of(reader, loong_record_at(reader->message, reader->event, slot));
}

static void read_round(struct reader *reader)
{
    struct loong_game *game = reader->field.game;
    if (int_at(reader, 0) != game->rounds)
        refuse(reader->message, "its rounds are out of order");
    else if (game->rounds == LOONG_ROUNDS)
        refuse(reader->message, "it has more than 500 rounds");
    else
        game->rounds++;
    reader->is_pearl_phase = true;
}

static void read_tile(struct reader *reader)
{
    int cell = cell_at(reader, 0);
    bool has_pearl = note(reader, data_at(reader->message, reader->event, 0) & 1);
    if (reader->is_pearl_phase && !has_pearl)
        refuse(reader->message, "it is corrupt: a pearl vanishes before any dragon has moved");
    else if (reader->is_pearl_phase)
        loong_spawn(&reader->field, cell);
    else
        loong_set_pearl(&reader->field, cell, has_pearl);
}

/* The dragon, its points or -1, the kind of action, and the steps or the size. */
static void read_action(struct reader *reader)
{
    struct message *message = reader->message;
    loong_dragon(&reader->field, int_at(reader, 0), false);
    struct record action = loong_record_at(message, reader->event, 0);
    struct record usage = loong_record_at(message, reader->event, 1);
    note(reader, usage.is_null ? -1 : (int64_t)data_at(message, usage, 0));
    int kind = note(reader, action.is_null ? TIMED_OUT : (uint16_t)data_at(message, action, 0));
    if (kind == MOVE) {
        struct list steps = loong_list_at(message, action, 0, TWO_BYTES);
        for (uint32_t step = 0; step < steps.count && !message->fault; step++)
            direction(reader, data_at(message, steps.first, 2 * step));
    } else if (kind == SPLIT_OFF) {
        note(reader, (int32_t)data_at(message, action, 4));
    } else if (kind > SUICIDE) {
        refuse(message, "an action is of an unknown kind");
    }
}

static void read_step(struct reader *reader)
{
    struct dragon *dragon = loong_dragon(&reader->field, int_at(reader, 0), true);
    direction(reader, data_at(reader->message, reader->event, 4));
    int head = cell_at(reader, 0), tail = cell_at(reader, 1);
    if (dragon && reader->field.game->rounds) { /* Before the first round, it only confirms where a dragon starts. */
        loong_add_head(&reader->field, dragon, head);
        loong_trim(&reader->field, dragon, tail);
    }
}

/* The length, and the cells from the tail to the head. */
static void read_body(struct reader *reader, struct dragon *dragon, uint32_t slot)
{
    struct list body = loong_list_at(reader->message, reader->event, slot, RECORDS);
    if (!note(reader, body.count))
        refuse(reader->message, "it is corrupt: a split leaves a dragon with no body");
    if (dragon)
        loong_trim(&reader->field, dragon, -1);
    for (uint32_t index = body.count; dragon && index-- && !reader->message->fault;)
        loong_add_head(&reader->field, dragon, cell_of(reader, element_of(body, index)));
}

static void read_split(struct reader *reader)
{
    int32_t parent = int_at(reader, 0), child = int_at(reader, 4);
    if (enum_at(reader, 8) > 1)
        refuse(reader->message, "an event names an unknown team");
    direction(reader, data_at(reader->message, reader->event, 10));
    read_body(reader, loong_dragon(&reader->field, parent, true), 0);
    read_body(reader, loong_add_dragon(&reader->field, child), 1);
}

static void read_death(struct reader *reader)
{
    struct dragon *dragon = loong_dragon(&reader->field, int_at(reader, 0), true);
    enum_at(reader, 4);
    if (dragon) {
        loong_trim(&reader->field, dragon, -1);
        dragon->is_alive = false;
    }
}

/* The sender, the direction, the origin, the end, the value, the kind of hit, and the dragon that was hit, if any. */
static void read_sonar(struct reader *reader)
{
    loong_dragon(&reader->field, int_at(reader, 0), false);
    direction(reader, data_at(reader->message, reader->event, 4));
    cell_at(reader, 0);
    cell_at(reader, 1);
    note(reader, data_at(reader->message, reader->event, 16));
    enum_at(reader, 24);
    if ((uint16_t)data_at(reader->message, reader->event, 6))
        loong_dragon(&reader->field, int_at(reader, 12), false);
}

static void read_event(struct reader *reader, struct record wrapper)
{
    struct loong_replay *replay = reader->replay;
    uint16_t tag = data_at(reader->message, wrapper, 0);
    if (tag > SONAR) {
        refuse(reader->message, "an event is of an unknown kind");
        return;
    }
    reader->event = loong_record_at(reader->message, wrapper, 0);
    if (tag >= ENGINE_LOG && tag <= DRAWING) {
        loong_dragon(&reader->field, data_at(reader->message, reader->event, 0), false);
        return;
    }
    note(reader, tag);
    note(reader, 0);
    size_t first_field = replay->script_size;
    switch (tag) {
    case ROUND: read_round(reader); break;
    case TURN:
        loong_dragon(&reader->field, int_at(reader, 0), false);
        reader->is_pearl_phase = false;
        break;
    case COUNTDOWN:
        cell_at(reader, 0);
        int_at(reader, 0);
        break;
    case TILE: read_tile(reader); break;
    case ACTION: read_action(reader); break;
    case STEP: read_step(reader); break;
    case SPLIT: read_split(reader); break;
    case DEATH: read_death(reader); break;
    case SONAR: read_sonar(reader); break;
    }
    if (reader->with_script && !reader->message->fault)
        replay->script[first_field - 1] = replay->script_size - first_field;
}

void loong_read_events(struct loong_replay *replay, struct loong_board board, const int32_t *bodies, int dragon_count,
                       bool with_script, const int *cancel, struct loong_game *game)
{
    struct message *message = replay->message;
    struct reader reader = {.replay = replay, .message = message, .board = board, .with_script = with_script};
    struct field *field = &reader.field;
    *field = (struct field){.message = message, .game = game, .spare = -1};
    size_t place_room = 0;
    loong_make_room(message, &field->places, &place_room, board.width * board.height, sizeof(struct place));
    for (int id = 0; id < dragon_count; id++, bodies += 1 + bodies[0]) {
        struct dragon *dragon = loong_add_dragon(field, id);
        for (int index = bodies[0]; dragon && index; index--)
            loong_add_head(field, dragon, bodies[index]);
    }
    struct list events = loong_list_at(message, root_of(message), EVENTS, RECORDS);
    for (uint32_t index = 0; index < events.count && !message->fault; index++) {
        if (is_cancelled(cancel))
            refuse(message, "reading it was cancelled");
        read_event(&reader, element_of(events, index));
        if (message->fault)
            replay->event = index;
    }
    if (!game->rounds)
        refuse(message, "it holds no rounds");
    loong_finish_field(field, board.width * board.height);
    replay->fault = message->fault;
    free(field->places);
    free(field->dragons);
    free(field->segments);
}

static void read_result(struct message *message, struct record result, int32_t *numbers)
{
    *numbers++ = data_at(message, result, 0) & 1;
    *numbers++ = (uint16_t)data_at(message, result, 2);
    *numbers++ = (uint16_t)data_at(message, result, 4) ? (uint16_t)data_at(message, result, 6) : -1;
    for (int team = 0; team < 2; team++) {
        struct record standing = loong_record_at(message, result, team);
        for (int byte = 0; byte < 16; byte += 4)
            *numbers++ = data_at(message, standing, byte);
    }
}

void loong_open(struct loong_replay *replay, const uint8_t *packed, size_t size)
{
    struct message *message = calloc(1, sizeof *message);
    *replay = (struct loong_replay){.fault = "there is not enough memory to read it", .event = -1, .message = message};
    if (!message)
        return;
    loong_unpack(message, packed, size);
    struct record root = root_of(message);
    replay->version = data_at(message, root, 0);
    replay->has_seed = (uint16_t)data_at(message, root, 4);
    replay->seed = data_at(message, root, 8);
    for (int slot = 0; slot < EVENTS; slot++) {
        struct list text = loong_list_at(message, root, slot, BYTES);
        replay->texts[slot] = text.count ? (const char *)(message->words + text.first.start) : "";
        replay->text_sizes[slot] = text.count ? text.count - 1 : 0;
    }
    read_result(message, loong_record_at(message, root, RESULT), replay->result);
    replay->fault = message->fault;
}

void loong_close(struct loong_replay *replay)
{
    struct message *message = replay->message;
    if (message)
        free(message->words);
    free(message);
    free(replay->script);
    *replay = (struct loong_replay){0};
}
