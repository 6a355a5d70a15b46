/* Runs a search from beginning to end: lists the owners and what was seen of them, runs the stages, and reports. */
#include "loong/alignment.h"
#include "loong/classes.h"
#include "loong/find.h"
#include "loong/first_draws.h"
#include "loong/prove.h"

/* Paths lighter than this share of the best are left out. Only the first leaves out nothing, and so allows a proof. */
static const double CUTOFFS[] = {0, 1e-12, 1e-5, 1e-2};

static void note_game(struct owner *owner, const struct observation *observation, int rounds)
{
    int spawn = observation->first_spawn;
    owner->seen_in += spawn != NEVER;
    for (int last = -1; spawn != NEVER; last = spawn, spawn = next_round(&observation->spawned, spawn + 1))
        if (spawn - last < owner->lo_max)
            owner->lo_max = spawn - last;
    for (int last = -1; last < rounds;) {
        int next = next_round(&observation->possible, last + 1);
        next = next < rounds ? next : rounds;
        if (next - last > owner->hi_min)
            owner->hi_min = next - last;
        last = next;
    }
}

static void list_owners(struct search *search)
{
    const struct loong_question *question = search->question;
    int cells = question->board.width * question->board.height, games = question->game_count;
    search->owners = loong_allocate(search, cells + 1, sizeof(struct owner));
    search->last_seen = -1;
    for (int cell = 0; cell < cells; cell++) {
        struct owner owner = {.cell = cell, .mirror = mirror_of(question->board, cell), .hint = question->hint[cell]};
        owner.lo_max = question->max_gap;
        owner.off = owner.hint.hi ? 0.2f : 0.98f;
        owner.dormant = (1 - owner.off) * 0.2f;
        if (cell <= owner.mirror)
            search->owners[search->owner_count++] = owner;
    }
    search->observations = loong_allocate(search, (size_t)search->owner_count * games, sizeof(struct observation));
    for (int index = 0; index < search->owner_count; index++) {
        struct owner *owner = &search->owners[index];
        for (int game = 0; game < games; game++) {
            struct observation *observation = &search->observations[(size_t)index * games + game];
            *observation = observation_of(&question->games[game], owner->cell, owner->mirror);
            note_game(owner, observation, question->games[game].rounds);
        }
        search->answer->findings[owner->cell].seen_in = owner->seen_in;
        if (owner->seen_in)
            search->last_seen = index;
    }
    search->streams = loong_allocate(search, games, sizeof(struct stream));
    for (int game = 0; game < games; game++)
        seed_twister(&search->streams[game].twister, question->games[game].seed);
    bool seeks_rivals = question->goal != LOONG_COMPARE && question->max_gap < RIVAL_GAP_MAX;
    int widest = seeks_rivals ? RIVAL_GAP_MAX : question->max_gap;
    search->reciprocals = loong_allocate(search, widest + 1, sizeof(uint64_t));
    for (int width = 1; width <= widest; width++)
        search->reciprocals[width] = UINT64_MAX / width;
}

/* Counts an owner's different pairs, and lists the likeliest. `shares` has room for one more than are listed. */
static int list_survivors(struct search *search, const struct owner *owner, float *shares)
{
    int count = 0, most = search->question->listed_max;
    struct loong_gaps *listed = &search->answer->listed[(size_t)owner->cell * most];
    for (int index = 0; index < owner->candidate_count; index++)
        search->pairs[owner->candidates[index].pair].own = 0;
    for (int index = 0; index < owner->candidate_count; index++)
        search->pairs[owner->candidates[index].pair].own += owner->candidates[index].share + 1e-30f;
    for (int index = 0; index < owner->candidate_count; index++) {
        struct pair *pair = &search->pairs[owner->candidates[index].pair];
        if (!pair->own)
            continue;
        int place = count < most ? count : most;
        for (; place && shares[place - 1] < pair->own; place--) {
            shares[place] = shares[place - 1];
            if (place < most)
                listed[place] = listed[place - 1];
        }
        shares[place] = pair->own;
        if (place < most)
            listed[place] = (struct loong_gaps){pair->lo, pair->lo + pair->width - 1};
        pair->own = 0;
        count++;
    }
    return count;
}

static void report(struct search *search, bool is_complete)
{
    float *shares = loong_allocate(search, search->question->listed_max + 1, sizeof *shares);
    for (const struct owner *owner = search->owners; owner < end_of(search); owner++) {
        struct loong_finding *finding = &search->answer->findings[owner->cell];
        if (owner->seen_in)
            finding->survivors = list_survivors(search, owner, shares);
        else
            finding->is_disabled = is_complete && !loong_may_take_a_draw(owner);
        if (is_complete && finding->survivors == 1)
            finding->rival = loong_rival_beyond(search, owner);
    }
    search->answer->is_complete = is_complete;
}

/* Not inlined, since the compiler optimizes a function that calls setjmp less. */
static __attribute__((noinline)) enum loong_outcome run_stages(struct search *search)
{
    enum loong_goal goal = search->question->goal;
    list_owners(search);
    enum listing listing = TOO_MANY;
    double cutoff = 0;
    for (size_t index = 0; listing == TOO_MANY && index < sizeof CUTOFFS / sizeof *CUTOFFS; index++) {
        listing = loong_find_nodes(search, cutoff = CUTOFFS[index]);
        if (goal == LOONG_COMPARE)
            return listing == NONE_POSSIBLE ? LOONG_IMPOSSIBLE : LOONG_UNDECIDED;
        if (listing == LISTED)
            listing = loong_list_candidates(search, cutoff);
    }
    if (listing != LISTED)
        return listing == NONE_POSSIBLE && !cutoff ? LOONG_IMPOSSIBLE : LOONG_UNDECIDED;
    if (!loong_prove(search))
        return cutoff ? LOONG_UNDECIDED : LOONG_IMPOSSIBLE;
    loong_learn_classes(search, 3);
    report(search, !cutoff);
    return goal == LOONG_FIND && loong_find(search) ? LOONG_FOUND : LOONG_UNDECIDED;
}

static enum loong_outcome run_within_limits(struct search *search)
{
    switch (setjmp(search->abort_point)) {
    case 0: return run_stages(search);
    case LOONG_NO_MEMORY: return LOONG_NO_MEMORY;
    default: return LOONG_OUT_OF_TIME;
    }
}

enum loong_outcome loong_fit(const struct loong_question *question, struct loong_answer *answer)
{
    struct search search;
    loong_begin_search(&search, question, answer);
    enum loong_outcome outcome = run_within_limits(&search);
    loong_end_search(&search);
    return outcome;
}
