/* Which owners take the first draws: dynamic programming over (owner, draws taken before it). */
#pragma once
#include "loong/search.h"

/* Gives each node the weight of the paths from it to the end. The last row's `take` weighs each number of timers. */
void loong_weigh_backward(struct search *search);

/* Gives the next row its forward weights from this owner's: those of all paths, or of only the best. */
void loong_step_forward(const struct owner *owner, bool best_only);

/* Gives every candidate its share, which is 0 only if no path goes through it. False if there is no path at all. */
bool loong_align(struct search *search);

/* Whether some path has this owner enabled, as of the last alignment. */
bool loong_may_take_a_draw(const struct owner *owner);

/* Writes the likeliest table; false if there is none. It spoils the forward weights, so align before using those. */
bool loong_pick(struct search *search, struct loong_gaps *table);
