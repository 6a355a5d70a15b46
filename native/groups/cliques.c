/* Bron and Kerbosch's enumeration, with a pivot. */
#include "groups/cliques.h"

#include "groups/limit.h"

#define MAX_WORDS_COMPARED 100000000
#define MAX_VISITS 10000
#define SMALLEST_USEFUL 4 /* The search deals with smaller ones at once. */

struct clique_search {
    const struct group_board *board;
    struct groups_limit limit;
    clique_visitor *visit;
    void *context;
    int64_t words_compared;
    int visits, size;
    uint16_t cells[GROUPS_MAX_SYMBOLS + 1];
};

static bool is_within_a_group(const struct clique_search *search)
{
    const struct group_board *board = search->board;
    small_set clique[MAX_CELL_WORDS] = {0};
    for (int index = 0; index < search->size; index++)
        add_cell(clique, search->cells[index]);
    for (int link = board->first_link[search->cells[0]]; link < board->first_link[search->cells[0] + 1]; link++) {
        int shared = 0;
        for (int place = 0; place < board->puzzle.symbols; place++)
            shared += has_cell(clique, cells_of(board, board->links[link])[place]);
        if (shared == search->size)
            return true;
    }
    return false;
}

/* Of the cells in either set, the one that sees most of `eligible`; -1 if there is none. */
static int choose_pivot(struct clique_search *search, const small_set *eligible, const small_set *done)
{
    int words = search->board->cell_words, pivot = -1, most = -1;
    for (int word = 0; word < words; word++) {
        FOR_EACH_IN(bit, eligible[word] | done[word]) {
            int cell = word * 64 + bit, seen = 0;
            for (int other = 0; other < words; other++)
                seen += size_of(eligible[other] & peers_of(search->board, cell)[other]);
            search->words_compared += words;
            if (seen > most) {
                most = seen;
                pivot = cell;
            }
        }
    }
    return pivot;
}

/* Both sets hold cells that see all of the clique so far. Every clique with a cell of `done` has been visited. */
static void extend(struct clique_search *search, small_set *eligible, small_set *done)
{
    const struct group_board *board = search->board;
    int pivot = search->size > board->puzzle.symbols ? -1 : choose_pivot(search, eligible, done);
    if (pivot < 0) {
        if (search->size >= SMALLEST_USEFUL && !is_within_a_group(search)) {
            search->visits++;
            search->visit(search->context, search->cells, search->size);
        }
        return;
    }
    for (int word = 0; word < board->cell_words; word++) {
        FOR_EACH_IN(bit, eligible[word] & ~peers_of(board, pivot)[word]) {
            if (search->words_compared > MAX_WORDS_COMPARED || search->visits >= MAX_VISITS ||
                is_reached(search->limit))
                return;
            int cell = word * 64 + bit;
            small_set still_eligible[MAX_CELL_WORDS], still_done[MAX_CELL_WORDS];
            for (int other = 0; other < board->cell_words; other++) {
                still_eligible[other] = eligible[other] & peers_of(board, cell)[other];
                still_done[other] = done[other] & peers_of(board, cell)[other];
            }
            search->cells[search->size++] = cell;
            extend(search, still_eligible, still_done);
            search->size--;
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
    extend(&(struct clique_search){.board = board, .limit = limit, .visit = visit, .context = context}, open, done);
}
