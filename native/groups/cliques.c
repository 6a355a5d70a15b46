/* Bron and Kerbosch's enumeration, with a pivot. */
#include "groups/cliques.h"

#include "groups/limit.h"

#define MAX_WORDS_COMPARED 100000000
#define MAX_VISITS 10000
#define SMALLEST_USEFUL 4 /* The search deals with smaller ones at once. */

struct hunt {
    const struct group_board *board;
    struct groups_limit limit;
    clique_visitor *visit;
    void *context;
    int64_t words_compared;
    int visits, size;
    uint16_t cells[GROUPS_MAX_SYMBOLS + 1];
};

static bool is_within_a_group(const struct hunt *hunt)
{
    const struct group_board *board = hunt->board;
    small_set clique[MAX_CELL_WORDS] = {0};
    for (int index = 0; index < hunt->size; index++)
        add_cell(clique, hunt->cells[index]);
    for (int link = board->first_link[hunt->cells[0]]; link < board->first_link[hunt->cells[0] + 1]; link++) {
        int shared = 0;
        for (int place = 0; place < board->puzzle.symbols; place++)
            shared += has_cell(clique, cells_of(board, board->links[link])[place]);
        if (shared == hunt->size)
            return true;
    }
    return false;
}

/* Of the cells in either set, the one that sees most of `eligible`; -1 if there is none. */
static int choose_pivot(struct hunt *hunt, const small_set *eligible, const small_set *done)
{
    int words = hunt->board->cell_words, pivot = -1, most = -1;
    for (int word = 0; word < words; word++) {
        FOR_EACH_IN(bit, eligible[word] | done[word]) {
            int cell = word * 64 + bit, seen = 0;
            for (int other = 0; other < words; other++)
                seen += size_of(eligible[other] & peers_of(hunt->board, cell)[other]);
            hunt->words_compared += words;
            if (seen > most) {
                most = seen;
                pivot = cell;
            }
        }
    }
    return pivot;
}

/* Both sets hold cells that see all of the clique so far. Every clique with a cell of `done` has been visited. */
static void extend(struct hunt *hunt, small_set *eligible, small_set *done)
{
    const struct group_board *board = hunt->board;
    int pivot = hunt->size > board->puzzle.symbols ? -1 : choose_pivot(hunt, eligible, done);
    if (pivot < 0) {
        if (hunt->size >= SMALLEST_USEFUL && !is_within_a_group(hunt)) {
            hunt->visits++;
            hunt->visit(hunt->context, hunt->cells, hunt->size);
        }
        return;
    }
    for (int word = 0; word < board->cell_words; word++) {
        FOR_EACH_IN(bit, eligible[word] & ~peers_of(board, pivot)[word]) {
            if (hunt->words_compared > MAX_WORDS_COMPARED || hunt->visits >= MAX_VISITS || is_reached(hunt->limit))
                return;
            int cell = word * 64 + bit;
            small_set still_eligible[MAX_CELL_WORDS], still_done[MAX_CELL_WORDS];
            for (int other = 0; other < board->cell_words; other++) {
                still_eligible[other] = eligible[other] & peers_of(board, cell)[other];
                still_done[other] = done[other] & peers_of(board, cell)[other];
            }
            hunt->cells[hunt->size++] = cell;
            extend(hunt, still_eligible, still_done);
            hunt->size--;
            drop_cell(eligible, cell);
            add_cell(done, cell);
        }
    }
}

void groups_visit_cliques(const struct group_board *board, struct groups_limit limit, clique_visitor *visit,
                          void *context)
{
    small_set open[MAX_CELL_WORDS] = {0}, done[MAX_CELL_WORDS] = {0};
    for (int cell = 0; cell < board->puzzle.cell_count; cell++)
        if (!board->values[cell])
            add_cell(open, cell);
    extend(&(struct hunt){.board = board, .limit = limit, .visit = visit, .context = context}, open, done);
}
