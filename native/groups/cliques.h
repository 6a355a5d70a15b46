/* Finds sets of cells that all see each other, and so need different symbols. */
#pragma once
#include "groups/board.h"

typedef void clique_visitor(void *context, const uint16_t *cells, int count);

/* Visits sets of open cells that all see each other without sharing one group, and that no cell can be added to.
 * A set is cut off at one cell more than there are symbols. The effort is bounded, so some may be missed. */
void groups_visit_cliques(const struct group_board *board, struct groups_limit limit, clique_visitor *visit,
                          void *context);
