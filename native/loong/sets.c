#include "loong/sets.h"

#include <string.h>

#include "loong/alignment.h"

#define SHORT_RUN 24

static void sort_by_due(const struct entry *pending, size_t count, struct entry *run)
{
    if (count <= SHORT_RUN) {
        for (size_t index = 0; index < count; index++) {
            size_t place = index;
            for (; place && run[place - 1].due > pending[index].due; place--)
                run[place] = run[place - 1];
            run[place] = pending[index];
        }
        return;
    }
    uint32_t starts[NEVER + 2] = {0};
    for (size_t index = 0; index < count; index++)
        starts[pending[index].due + 1]++;
    for (int due = 0; due < NEVER; due++)
        starts[due + 1] += starts[due];
    for (size_t index = 0; index < count; index++)
        run[starts[pending[index].due]++] = pending[index];
}

struct set loong_add_run(struct search *search, const struct owner *owner, size_t count)
{
    struct walk *walk = search->walk;
    size_t first = walk->entry_count;
    walk->entries = loong_reserve(search, walk->entries, &walk->entry_room, first + count, sizeof(struct entry));
    walk->entry_count += count;
    struct entry *run = &walk->entries[first];
    sort_by_due(walk->pending, count, run);
    double mass = 0;
    for (size_t index = count; index--;) {
        run[index].mass = mass += owner->candidates[run[index].candidate].share;
        run[index].is_last = index == count - 1;
        run[index].owner = owner - search->owners;
    }
    return (struct set){first, run->due};
}

struct branch *loong_copy_branch(struct search *search, const struct branch *branch)
{
    struct walk *walk = search->walk;
    struct branch *copy = walk->spares;
    if (copy)
        walk->spares = copy->next_spare;
    else
        copy = loong_allocate(search, 1, walk->branch_bytes);
    memcpy(copy, branch, sizeof *branch + walk->set_count * sizeof(struct set));
    walk->branches = loong_reserve(search, walk->branches, &walk->branch_room, walk->branch_count + 1, sizeof copy);
    count_work(search, 4 + walk->set_count / 16);
    return walk->branches[walk->branch_count++] = copy;
}

static struct walk *new_walk(struct search *search)
{
    struct walk *walk = loong_allocate(search, 1, sizeof *walk);
    walk->set_of = loong_allocate(search, search->owner_count, sizeof(int));
    walk->calendar_words = search->owner_count / 64 + 1;
    walk->calendar = loong_allocate(search, LOONG_ROUNDS * walk->calendar_words, sizeof(uint64_t));
    walk->initial = loong_allocate(search, 1, sizeof(struct branch) + search->owner_count * sizeof(struct set));
    return walk;
}

/* Makes the set of an owner's first attempts. False if no candidate ever attempts in this game. */
static bool open_set(struct search *search, struct owner *owner, struct set *set)
{
    struct walk *walk = search->walk;
    walk->pending =
        loong_reserve(search, walk->pending, &walk->pending_room, owner->candidate_count, sizeof(struct entry));
    float best = 0;
    for (int index = 0; index < owner->candidate_count; index++)
        best = owner->candidates[index].share > best ? owner->candidates[index].share : best;
    size_t count = 0;
    bool attempts = false;
    for (int index = 0; index < owner->candidate_count; index++) {
        const struct candidate *candidate = &owner->candidates[index];
        if (!candidate->share || candidate->share < walk->rules.floor * best)
            continue;
        int due = NEVER;
        if (candidate->width)
            due = candidate->lo + draw_at(search, walk->game, candidate->draw) % candidate->width - 1;
        attempts |= due < walk->rounds;
        walk->pending[count++] = (struct entry){.candidate = index, .due = due < walk->rounds ? due : NEVER};
    }
    for (int index = 0; index < owner->candidate_count; index++)
        owner->candidates[index].support = !attempts;
    count_work(search, 8 * owner->candidate_count);
    if (attempts)
        *set = loong_add_run(search, owner, count);
    return attempts;
}

void loong_begin_walks(struct search *search, int game, struct walk_rules rules)
{
    struct walk *walk = search->walk = search->walk ? search->walk : new_walk(search);
    walk->rules = rules;
    walk->game = game;
    walk->rounds = search->question->games[game].rounds;
    walk->set_count = walk->entry_count = 0;
    memset(walk->calendar, 0, LOONG_ROUNDS * walk->calendar_words * sizeof(uint64_t));
    for (int index = 0; index < search->owner_count; index++) {
        struct owner *owner = &search->owners[index];
        struct set *set = &walk->initial->sets[walk->set_count];
        walk->set_of[index] = NO_SET;
        if (rules.is_a_proof && !owner->seen_in && loong_may_take_a_draw(owner)) {
            walk->set_of[index] = UNCONSTRAINED;
            const struct loong_rounds *hidden = &observation_at(search, owner, game)->possible;
            for (int round = next_round(hidden, 0); round != NEVER; round = next_round(hidden, round + 1))
                mark_due(walk, round, index);
        } else if (open_set(search, owner, set)) {
            walk->set_of[index] = walk->set_count++;
            mark_due(walk, set->due, index);
        }
    }
    const struct owner *tail = &search->owners[search->last_seen + 1];
    for (walk->fewest_timers = tail->first_draw; !node_at(tail, walk->fewest_timers)->forward;)
        walk->fewest_timers++;

    size_t bytes = sizeof(struct branch) + walk->set_count * sizeof(struct set);
    while (bytes > walk->branch_bytes && walk->spares) {
        struct branch *too_small = walk->spares;
        walk->spares = too_small->next_spare;
        loong_release(search, too_small);
    }
    walk->branch_bytes = bytes > walk->branch_bytes ? bytes : walk->branch_bytes;
}

void loong_add_start(struct search *search, int timers, double weight)
{
    struct branch *branch = loong_copy_branch(search, search->walk->initial);
    branch->timers = branch->position = timers;
    branch->weight = weight;
}

void loong_credit(struct search *search, bool best_only, double *starts)
{
    struct walk *walk = search->walk;
    const struct branch *best = NULL;
    double total = 0;
    for (size_t index = 0; index < walk->branch_count; index++) {
        total += walk->branches[index]->weight;
        if (!best || walk->branches[index]->weight > best->weight)
            best = walk->branches[index];
    }
    while (walk->branch_count) {
        struct branch *branch = walk->branches[--walk->branch_count];
        double weight = walk->rules.is_a_proof ? 1 : best_only ? branch == best : branch->weight / total;
        starts[branch->timers - end_of(search)->first_draw] += weight;
        for (int index = 0; index < walk->set_count; index++) {
            struct entry *first = &walk->entries[branch->sets[index].first];
            first->credit += walk->rules.is_a_proof ? 1 : weight / first->mass;
        }
        drop_branch(walk, branch);
    }
}

void loong_end_walks(struct search *search)
{
    struct walk *walk = search->walk;
    float credit = 0;
    for (size_t index = 0; index < walk->entry_count; index++) {
        const struct entry *entry = &walk->entries[index];
        search->owners[entry->owner].candidates[entry->candidate].support += credit += entry->credit;
        if (entry->is_last)
            credit = 0;
    }
}
