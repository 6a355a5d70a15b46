#include "loong/walk.h"

#include <stdlib.h>

#define ENTRIES_MAX 8000000

/* One owner in one round. */
struct owner_round {
    const struct owner *owner;
    const struct observation *observation;
    int index, round, spawn;
};

/* The round of the next attempt, or -1 if the game rules that out. */
static int due_after(struct search *search, const struct owner_round *at, const struct candidate *candidate,
                     int position)
{
    const struct walk *walk = search->walk;
    int due = at->round + candidate->lo;
    if (candidate->width > 1)
        due += draw_at(search, walk->game, position) % candidate->width;
    return !allows(at->observation, walk->rounds, at->spawn, due) ? -1 : due < walk->rounds ? due : NEVER;
}

/* Puts those of the `count` due entries that survive this draw into `pending`. Gives how many they are. */
static size_t collect_survivors(struct search *search, const struct owner_round *at, uint32_t first, size_t count,
                                int position, double *mass)
{
    struct walk *walk = search->walk;
    size_t kept = 0;
    *mass = 0;
    for (size_t index = 0; index < count; index++) {
        uint32_t which = walk->entries[first + index].candidate;
        int due = due_after(search, at, &at->owner->candidates[which], position);
        if (due >= 0) {
            walk->pending[kept++] = (struct entry){.candidate = which, .due = due};
            *mass += at->owner->candidates[which].share;
        }
    }
    count_work(search, 4 * count);
    return kept;
}

static void set_due(struct walk *walk, struct branch *branch, const struct owner_round *at, struct set set)
{
    branch->sets[walk->set_of[at->index]] = set;
    mark_due(walk, set.due, at->index);
}

/* Takes a branch through one owner's attempt. It goes on as the last of its outcomes, and copies take the others. False
 * if it has none. */
static bool step(struct search *search, struct branch *branch, const struct owner_round *at)
{
    struct walk *walk = search->walk;
    struct set set = branch->sets[walk->set_of[at->index]];
    struct entry first = walk->entries[set.first];
    size_t count = 1;
    while (!walk->entries[set.first + count - 1].is_last && walk->entries[set.first + count].due == at->round)
        count++;
    bool may_wait = !walk->entries[set.first + count - 1].is_last;
    struct entry rest = may_wait ? walk->entries[set.first + count] : (struct entry){0};
    bool ignores_draw = first.is_last && at->owner->candidates[first.candidate].width == 1;

    for (int skipped = ignores_draw ? 0 : branch->slack; skipped >= 0; skipped--) {
        double mass;
        size_t kept = collect_survivors(search, at, set.first, count, branch->position + skipped, &mass);
        if (!kept || mass < walk->rules.cutoff * rest.mass)
            continue;
        struct branch *attempted = may_wait || skipped ? loong_copy_branch(search, branch) : branch;
        attempted->position += skipped + 1;
        attempted->slack = ignores_draw ? branch->slack : 0;
        attempted->weight *= mass / first.mass;
        set_due(walk, attempted, at,
                first.is_last ? (struct set){set.first, walk->pending->due} : loong_add_run(search, at->owner, kept));
        if (attempted == branch)
            return true;
    }
    if (may_wait) {
        branch->weight *= rest.mass / first.mass;
        set_due(walk, branch, at, (struct set){set.first + count, rest.due});
    }
    return may_wait;
}

static int heavier_first(const void *one, const void *other)
{
    double first = (*(struct branch *const *)one)->weight, second = (*(struct branch *const *)other)->weight;
    return (first < second) - (first > second);
}

static void prune(struct search *search)
{
    struct walk *walk = search->walk;
    if (walk->branch_count > (size_t)walk->rules.width) {
        count_work(search, 32 * walk->branch_count);
        qsort(walk->branches, walk->branch_count, sizeof *walk->branches, heavier_first);
        while (walk->branch_count > (size_t)walk->rules.width * 3 / 4)
            drop_branch(walk, walk->branches[--walk->branch_count]);
    }
    double best = 0;
    for (size_t index = 0; index < walk->branch_count; index++)
        best = walk->branches[index]->weight > best ? walk->branches[index]->weight : best;
    for (size_t index = walk->branch_count; index--;) {
        if ((walk->branches[index]->weight /= best) < walk->rules.cutoff) {
            drop_branch(walk, walk->branches[index]);
            walk->branches[index] = walk->branches[--walk->branch_count];
        }
    }
}

static void visit(struct search *search, int index, int round)
{
    struct walk *walk = search->walk;
    int place = walk->set_of[index];
    count_work(search, walk->branch_count);
    if (place == UNCONSTRAINED) {
        for (size_t each = 0; each < walk->branch_count; each++)
            walk->branches[each]->slack +=
                index < search->last_seen || walk->branches[each]->timers > walk->fewest_timers;
        return;
    }
    struct owner_round at = {.owner = &search->owners[index], .index = index, .round = round};
    at.observation = observation_at(search, at.owner, walk->game);
    at.spawn = next_round(&at.observation->spawned, round + 1);
    /* From the end, so that neither new branches nor those that fill a gap are stepped again. */
    for (size_t each = walk->branch_count; each--;) {
        struct branch *branch = walk->branches[each];
        if (branch->sets[place].due == (uint32_t)round && !step(search, branch, &at)) {
            drop_branch(walk, branch);
            walk->branches[each] = walk->branches[--walk->branch_count];
        }
        if (walk->rules.is_a_proof && walk->branch_count > (size_t)walk->rules.width)
            return;
    }
}

enum walk_end loong_walk(struct search *search, int horizon, int *reached)
{
    struct walk *walk = search->walk;
    for (*reached = 0; *reached < horizon && *reached < walk->rounds; ++*reached) {
        const uint64_t *owners = &walk->calendar[*reached * walk->calendar_words];
        for (int word = 0; word < walk->calendar_words; word++) {
            for (uint64_t left = owners[word]; left; left &= left - 1) {
                visit(search, word * 64 + __builtin_ctzll(left), *reached);
                bool is_full = walk->branch_count > (size_t)walk->rules.width;
                if (!walk->branch_count)
                    return WALK_DIED;
                if (walk->entry_count > ENTRIES_MAX || (is_full && walk->rules.is_a_proof))
                    return WALK_FULL;
                if (is_full)
                    prune(search);
            }
        }
        if (!walk->rules.is_a_proof)
            prune(search);
    }
    return WALK_FINISHED;
}
