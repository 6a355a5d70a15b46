/* Lists candidates for the owners that never spawned. Any of millions of pairs could be theirs, so they are offered
 * only those that may be needed to explain a draw that no seen timer took. */
#pragma once
#include "loong/search.h"

/* Gives each unseen owner the map's commonest pairs and, if it is covered for most of the time, every pair up to
 * `fast_gap_max`: such a timer can take many draws and never show. */
void loong_list_unseen(struct search *search, int fast_gap_max, bool with_slow_pairs);
