/* What every stage of a search needs: memory, the clock, and the games' draws. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "loong/search.h"

#define WORK_BETWEEN_CHECKS 200000

struct block {
    struct block *before, *after;
};

void *loong_allocate(struct search *search, size_t count, size_t size)
{
    struct block *block = calloc(1, sizeof *block + count * size);
    if (!block)
        longjmp(search->abort_point, LOONG_NO_MEMORY);
    if ((block->after = search->blocks))
        block->after->before = block;
    search->blocks = block;
    return block + 1;
}

void loong_release(struct search *search, void *items)
{
    if (!items)
        return;
    struct block *block = (struct block *)items - 1;
    *(block->before ? &block->before->after : &search->blocks) = block->after;
    if (block->after)
        block->after->before = block->before;
    free(block);
}

void *loong_reserve(struct search *search, void *items, size_t *room, size_t count, size_t size)
{
    if (count <= *room)
        return items;
    void *grown = loong_allocate(search, 2 * count, size);
    if (items)
        memcpy(grown, items, *room * size);
    loong_release(search, items);
    *room = 2 * count;
    return grown;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

void loong_check_deadline(struct search *search)
{
    search->next_check = search->work + WORK_BETWEEN_CHECKS;
    if (is_cancelled(search->question->cancel) || now() >= search->deadline)
        longjmp(search->abort_point, LOONG_OUT_OF_TIME);
}

void loong_extend_stream(struct search *search, struct stream *stream, size_t index)
{
    size_t count = index + TWISTER_WORDS;
    stream->draws = loong_reserve(search, stream->draws, &stream->room, count, sizeof *stream->draws);
    while (stream->count < count)
        stream->draws[stream->count++] = next_draw(&stream->twister);
}

void loong_begin_search(struct search *search, const struct loong_question *question, struct loong_answer *answer)
{
    *search = (struct search){.question = question, .answer = answer, .deadline = now() + question->seconds};
}

void loong_end_search(struct search *search)
{
    while (search->blocks)
        loong_release(search, search->blocks + 1);
}
