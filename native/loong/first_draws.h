/* Which pairs an owner can have if it takes a given draw, by the first attempts alone. */
#pragma once
#include "loong/search.h"

enum listing { LISTED, NONE_POSSIBLE, TOO_MANY };

/* Finds the nodes that some path reaches. Few owners fit a wrong draw, so the rows stay short. */
enum listing loong_find_nodes(struct search *search, double cutoff);

/* Gives each seen owner its candidates, at the nodes that lie on a whole path. */
enum listing loong_list_candidates(struct search *search, double cutoff);

/* Looks for a pair beyond the bounds that fits as well as the owner's one survivor. Its `hi` is 0 if there is none.
 * A tile that seldom spawns may be slower than the bounds allow, and then a divisor of its width often fits too. */
struct loong_gaps loong_rival_beyond(struct search *search, const struct owner *owner);

/* Whether the pair is within the bounds, and every game allows its first attempt with this draw. */
bool loong_allows_pair(struct search *search, const struct owner *owner, int draw, int lo, int width);
