/* Exact cover by conflict-driven clause learning. A variable is a candidate, and a choice is a set of variables of
 * which exactly one is true. "At most one" is propagated straight from the choices, so its many two-literal clauses are
 * never built; "at least one" is an ordinary clause. */
#pragma once
#include "groups/cover_state.h"

/* Conflicts between the first restarts. Tests lower it, so that small puzzles reach all that hard ones do. */
#ifndef RESTART_UNIT
#define RESTART_UNIT 100
#endif

enum cover_outcome { COVER_NONE, COVER_FOUND, COVER_UNDECIDED };

/* Allocates the solver's arrays. `cover` must be zeroed, but for its jump buffer. */
void cover_start(struct cover *cover, int variable_count);
void cover_free(struct cover *cover);

void cover_add_choice(struct cover *cover, const int *variables, int count);
void cover_add_clause(struct cover *cover, const int *literals, int count);

/* Searches on for up to so many conflicts. A solution is left in `truth`. */
enum cover_outcome cover_solve(struct cover *cover, struct groups_limit limit, int64_t conflicts);

/* Forbids the solution that was just found. */
void cover_exclude_solution(struct cover *cover);
