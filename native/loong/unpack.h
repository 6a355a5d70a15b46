/* Undoes Cap'n Proto's packing: a tag for each word says which of its bytes are not zero. */
#pragma once
#include "loong/message.h"

/* Fills in the message's words and segments, or its fault. */
void loong_unpack(struct message *message, const uint8_t *packed, size_t size);
