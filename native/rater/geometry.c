#include "geometry.h"

#include <pthread.h>

struct tables rater_geometry;

static void locate(struct tables *tables, int cell)
{
    int row = cell / 9, column = cell % 9;
    int units[3] = {FIRST_BOX + row / 3 * 3 + column / 3, FIRST_ROW + row, FIRST_COLUMN + column};
    int positions[3] = {row % 3 * 3 + column % 3, column, row};
    tables->only_cell[cell] = (cell_set)1 << cell;
    for (int kind = BOX; kind <= COLUMN; kind++) {
        tables->unit_of[cell][kind] = units[kind];
        tables->position_of[cell][kind] = positions[kind];
        tables->cell_at[units[kind]][positions[kind]] = cell;
        tables->unit_cells[units[kind]] |= only_cell(cell);
    }
}

static void list_peers(struct tables *tables, int cell)
{
    int count = 0;
    for (int kind = BOX; kind <= COLUMN; kind++) {
        cell_set fresh = tables->unit_cells[tables->unit_of[cell][kind]] & ~tables->peers[cell] & ~only_cell(cell);
        tables->peers[cell] |= fresh;
        FOR_EACH_CELL(peer, fresh)
            tables->peer_list[cell][count++] = peer;
    }
    assert(count == PEERS);
}

static void fill_tables(void)
{
    for (int cell = 0; cell < CELLS; cell++)
        locate(&rater_geometry, cell);
    for (int cell = 0; cell < CELLS; cell++)
        list_peers(&rater_geometry, cell);
}

void rater_prepare_geometry(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_tables);
}
