#include "arena.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { BLOCK_BYTES = 256 << 10, CAP_BYTES = 224 << 20 };

struct block {
    struct block *next;
    size_t size;
    _Alignas(64) char bytes[];
};

static struct block *new_block(size_t size, _Atomic size_t *total)
{
    assert(size % _Alignof(struct block) == 0);
    if (size < BLOCK_BYTES)
        size = BLOCK_BYTES;
    struct block *block = NULL;
    if (atomic_fetch_add(total, size) + size <= CAP_BYTES)
        block = aligned_alloc(_Alignof(struct block), sizeof *block + size);
    if (block)
        block->size = size;
    else
        atomic_fetch_sub(total, size);
    return block;
}

bool rater_grow_arena(struct arena *arena, size_t size, _Atomic size_t *total)
{
    struct block **next = arena->current ? &arena->current->next : &arena->first;
    if (!*next || (*next)->size < size) {
        struct block *block = new_block(size, total);
        if (!block)
            return false;
        block->next = *next;
        *next = block;
    }
    arena->current = *next;
    arena->next = arena->current->bytes;
    arena->end = arena->next + arena->current->size;
    return true;
}

void rater_free_arena(struct arena *arena)
{
    for (struct block *block = arena->first, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = (struct arena){0};
}
