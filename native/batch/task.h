/* What a thread of a batch does with one puzzle. */
#pragma once
#include "batch/api.h"

/* `*rater` is made on first use, and is the caller's to free. False if the task was cancelled. */
bool run_task(enum batch_task task, struct rater **rater, const struct rater_options *options, const char *puzzle,
              char *result);

double seconds_now(void);
