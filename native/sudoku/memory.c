#include "sudoku/memory.h"

#include "sudoku/random.h"

uint64_t fingerprint_of(const char puzzle[CELL_COUNT])
{
    char form[CELL_COUNT];
    sudoku_minlex(puzzle, form);
    uint64_t fingerprint = 0;
    for (int row = 0; row < 9; row++) {
        uint64_t digits = 0;
        for (int column = 0; column < 9; column++)
            digits = digits << 4 | (form[9 * row + column] & 0xf);
        fingerprint = scrambled(fingerprint ^ digits);
    }
    return fingerprint;
}

static uint32_t *slot_of(struct sudoku_memory memory, uint64_t fingerprint)
{
    return &memory.slots[(fingerprint >> 32) * memory.slot_count >> 32];
}

/* Never 0, which marks a free slot. */
static uint32_t tag_of(uint64_t fingerprint)
{
    return (uint32_t)fingerprint | 1;
}

bool is_remembered(struct sudoku_memory memory, uint64_t fingerprint)
{
    return memory.slot_count && *slot_of(memory, fingerprint) == tag_of(fingerprint);
}

int sudoku_keep_new(struct sudoku_memory memory, struct sudoku_neighbour *found, int count)
{
    int kept = 0;
    for (int index = 0; index < count; index++) {
        uint64_t fingerprint = found[index].fingerprint;
        if (is_remembered(memory, fingerprint))
            continue;
        if (memory.slot_count)
            *slot_of(memory, fingerprint) = tag_of(fingerprint);
        found[kept++] = found[index];
    }
    return kept;
}
