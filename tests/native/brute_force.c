/* Reads puzzles, and prints each one's minlex form, the minlex form of its pattern, and the best symmetry order, by
 * trying all 3,359,232 cell permutations. It shares no code with the library, on purpose. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static int orders[1296][9];

static void list_orders(void)
{
    static const int THREE[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    for (int order = 0; order < 1296; order++) {
        int within[3] = {order / 6 % 6, order / 36 % 6, order / 216};
        for (int line = 0; line < 9; line++)
            orders[order][line] = 3 * THREE[order % 6][line / 3] + THREE[within[line / 3]][line % 3];
    }
}

struct isomorph {
    char (*grid)[9];
    const int *rows, *columns;
};

static char at(struct isomorph view, int row, int column)
{
    return view.grid[view.rows[row]][view.columns[column]];
}

static void keep_if_smaller(struct isomorph view, bool pattern_only, char best[82])
{
    char labels[10] = {0}, next_label = '1';
    bool smaller = false;
    for (int cell = 0; cell < 81; cell++) {
        char shown = at(view, cell / 9, cell % 9);
        if (shown != '.') {
            char *label = &labels[pattern_only ? 1 : shown - '0'];
            shown = *label = *label ? *label : next_label++;
        }
        if (!smaller && shown > best[cell])
            return;
        smaller |= shown < best[cell];
        best[cell] = shown;
    }
}

static bool keeps_pattern(struct isomorph view, int motion)
{
    for (int r = 0; r < 9; r++) {
        for (int c = 0; c < 9; c++) {
            int rows[] = {c, 8 - r, 8 - c, r, 8 - r, c, 8 - c}, columns[] = {8 - r, 8 - c, r, 8 - c, c, r, 8 - r};
            if ((at(view, r, c) == '.') != (at(view, rows[motion], columns[motion]) == '.'))
                return false;
        }
    }
    return true;
}

static void report(const char *puzzle)
{
    char grids[2][9][9], minlex[82] = {0}, pattern[82] = {0};
    int best_order = 1;
    memset(minlex, '~', 81);
    memset(pattern, '~', 81);
    for (int cell = 0; cell < 81; cell++)
        grids[0][cell / 9][cell % 9] = grids[1][cell % 9][cell / 9] = puzzle[cell];
    for (int choice = 0; choice < 2 * 1296 * 1296; choice++) {
        struct isomorph view = {grids[choice % 2], orders[choice / 2 % 1296], orders[choice / 2 / 1296]};
        keep_if_smaller(view, false, minlex);
        keep_if_smaller(view, true, pattern);
        int order = 1;
        for (int motion = 0; motion < 7; motion++)
            order += keeps_pattern(view, motion);
        best_order = order > best_order ? order : best_order;
    }
    printf("%s %s %d\n", minlex, pattern, best_order);
}

int main(void)
{
    list_orders();
    for (char puzzle[82]; scanf("%81s", puzzle) == 1;)
        report(puzzle);
    return 0;
}
