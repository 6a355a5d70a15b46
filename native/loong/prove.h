/* Rules out each candidate, and each number of timers, that some game contradicts in every branch.
 * No weight plays a part, and a walk that gets too wide just stops early. So the truth is never ruled out.
 * The audit proves stored findings again, so a change here must still determine whatever was determined before. */
#pragma once
#include "loong/search.h"

/* Removes the candidates that are ruled out. False if no table within the bounds can explain the games. */
bool loong_prove(struct search *search);
