/* One game's later draws, with a set of candidates for each timer.
 *
 * A set is a run of entries in the order of their next attempts. Where only its first few are due, the walk branches:
 * either they attempt, and become a new run, or they are wrong, and the set is what follows them. Runs never change,
 * so branches share them. A wrong branch shifts every later draw, and soon dies.
 */
#pragma once
#include "loong/sets.h"

enum walk_end { WALK_DIED, WALK_FULL, WALK_FINISHED };

/* Walks up to `horizon`. Gives the round that it got to. */
enum walk_end loong_walk(struct search *search, int horizon, int *reached);
