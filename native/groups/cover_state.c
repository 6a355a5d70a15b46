#include "groups/cover_state.h"

#include <stdlib.h>

#define MAX_LIST_CAPACITY (1 << 28)

void cover_grow(struct cover *cover, struct int_list *list)
{
    int capacity = list->capacity ? 2 * list->capacity : 6;
    list->items = checked(cover, capacity > MAX_LIST_CAPACITY ? NULL : realloc(list->items, capacity * sizeof(int)));
    list->capacity = capacity;
}
