/* Analyses a conflict: learns the clause at its first unique implication point, less the literals that the rest
 * imply. */
#pragma once
#include "groups/cover_state.h"

/* Turns `conflict` into `learnt`, with the literal that it forces first and the next latest second. Gives its glue. */
int cover_learn(struct cover *cover);
