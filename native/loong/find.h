/* Looks for a table: picks the likeliest, and while some game contradicts it, lets that game shift the weights. */
#pragma once
#include "loong/search.h"

/* Leaves the table that explains most games in the answer. True if it explains them all. */
bool loong_find(struct search *search);
