/* Learns which pairs the map favours. Most maps use few different pairs, so one that other timers have is far likelier,
 * but never required. */
#pragma once
#include "loong/search.h"

/* The pair's index in `search->pairs`, from 1. A new pair is added. */
uint32_t loong_pair_id(struct search *search, int lo, int width);

/* Estimates the candidates' priors from their shares, and aligns again, so many times. */
void loong_learn_classes(struct search *search, int passes);

/* The prior that the owner has this pair. `pair->own` is left out, so that a timer is no evidence for itself. */
double loong_prior_of(struct search *search, const struct owner *owner, const struct pair *pair);
