#include "loong/pointers.h"

enum kind { TO_RECORD, TO_LIST, FAR };

static const char WRONG_KIND[] = "it is malformed: a pointer leads to the wrong kind of value";
static const struct record NULL_RECORD = {.is_null = true};

struct target {
    uint64_t shape; /* The pointer that describes it. */
    uint32_t segment;
    int64_t start;
};

static bool may_visit(struct message *message, uint32_t segment, int64_t start, int64_t words)
{
    if (start < message->starts[segment] || start + words > message->starts[segment + 1])
        refuse(message, "it is malformed: a pointer leads outside its segment");
    else if ((message->visits_left -= words) < 0)
        refuse(message, "it is malformed: its pointers lead to the same data again and again");
    return !message->fault;
}

static bool land(struct message *message, uint64_t far, struct target *target)
{
    if (far >> 32 >= message->segment_count) {
        refuse(message, "it is malformed: a pointer names a segment that is not there");
        return false;
    }
    target->segment = far >> 32;
    target->start = (int64_t)message->starts[target->segment] + ((uint32_t)far >> 3);
    return true;
}

/* False for a null pointer, or a faulty one. */
static bool follow(struct message *message, struct record parent, uint32_t slot, enum kind kind, struct target *target)
{
    if (message->fault || slot >= parent.pointer_count)
        return false;
    *target = (struct target){.segment = parent.segment, .start = parent.start + parent.data_words + slot};
    uint64_t pointer = message->words[target->start];
    if (!pointer)
        return false;
    bool is_far = (pointer & 3) == FAR, is_twice_far = is_far && pointer & 4;
    if (is_far) {
        if (!land(message, pointer, target) || !may_visit(message, target->segment, target->start, 1 + is_twice_far))
            return false;
        pointer = message->words[target->start];
    }
    if (is_twice_far) {
        target->shape = message->words[target->start + 1];
        if ((pointer & 7) != FAR || !land(message, pointer, target))
            refuse(message, WRONG_KIND);
    } else {
        target->shape = pointer;
        target->start += 1 + ((int32_t)pointer >> 2);
    }
    if ((target->shape & 3) != kind)
        refuse(message, WRONG_KIND);
    return !message->fault;
}

static struct record record_of(struct target target)
{
    return (struct record){target.segment, target.start, (uint16_t)(target.shape >> 32), target.shape >> 48, false};
}

struct record loong_record_at(struct message *message, struct record parent, uint32_t slot)
{
    struct target target;
    if (!follow(message, parent, slot, TO_RECORD, &target))
        return NULL_RECORD;
    struct record record = record_of(target);
    return may_visit(message, target.segment, target.start, record.data_words + record.pointer_count) ? record
                                                                                                      : NULL_RECORD;
}

struct list loong_list_at(struct message *message, struct record parent, uint32_t slot, enum element element)
{
    const struct list empty = {NULL_RECORD, 0};
    struct target target;
    if (!follow(message, parent, slot, TO_LIST, &target))
        return empty;
    if ((target.shape >> 32 & 7) != element) {
        refuse(message, WRONG_KIND);
        return empty;
    }
    int64_t size = target.shape >> 35;
    int64_t words = element == RECORDS ? size + 1 : (size * (element == BYTES ? 1 : 2) + 7) / 8;
    if (!may_visit(message, target.segment, target.start, words))
        return empty;
    if (element != RECORDS)
        return (struct list){{.segment = target.segment, .start = target.start, .data_words = words}, size};

    target.shape = message->words[target.start++];
    struct list list = {record_of(target), (uint32_t)target.shape >> 2};
    int64_t each = list.first.data_words + list.first.pointer_count;
    /* Elements of no size would make a long walk out of a short message. */
    if ((target.shape & 3) != TO_RECORD || list.count * (each ? each : 1) > size)
        refuse(message, "it is malformed: a list claims more elements than it has room for");
    return message->fault ? empty : list;
}
