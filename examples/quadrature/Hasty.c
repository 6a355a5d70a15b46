/* A starter: a program. It steps toward the middle of the far edge, and needs no rules, since a call lists its moves. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int distance_left(int x, int y, int player)
{
    return abs(x - 5) + 2 * (player == 1 ? 10 - y : y);
}

static void choose(const char *moves, int player)
{
    const char *best = NULL;
    int best_gain = 0;
    for (const char *move = strchr(moves, '"'); move; move = strchr(strchr(move + 1, '"') + 1, '"')) {
        int x1, y1, x2, y2;
        if (sscanf(move, "\"%d,%d>%d,%d", &x1, &y1, &x2, &y2) != 4)
            break;
        int gain = 100 * (distance_left(x1, y1, player) - distance_left(x2, y2, player)) + rand() % 100;
        if (!best || gain > best_gain)
            best = move, best_gain = gain;
    }
    printf("{\"move\": %.*s\"}\n", (int)(strchr(best + 1, '"') - best), best);
}

int main(void)
{
    char call[4096];
    int player = 0;
    srand(atoi(getenv("QUADRATURE_SEED")));
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("{\"ready\": true}");
    while (fgets(call, sizeof call, stdin)) {
        const char *colour = strstr(call, "\"player\":"), *legal = strstr(call, "\"legal\":[");
        if (colour)
            player = atoi(strchr(colour, ':') + 1);
        if (legal)
            choose(strchr(legal, '['), player);
        else
            puts("{}");
    }
    return 0;
}
