/* Solving without guessing: one technique to a function, and always the simplest that applies. */
#pragma once
#include "groups/board.h"

/* groups_deduce, on a board that has its givens. */
enum groups_outcome groups_advance(struct group_board *board, struct groups_limit limit, enum groups_step_kind hardest,
                                   bool next_only);
