"""The protocol's numbers. They are plain integers, which are quicker to look up and to print than an enum's members."""

# The answer to a request. Only the first three count as attempts.
ACCEPTED = 0
WRONG_BUCKET = 4
IMMOVABLE = 7
STALEMATE_AT_START = 2
EMPTY_CELL = 3
EXITING = 5
NEW_EPISODE = 6
BAD_COMMAND = -1
BAD_ARGUMENTS = -2
EPISODE_OVER = -4
NOT_LOADED = -5
NO_SUCH_EPISODE = -6
OUT_OF_STEP = -7
DISPLAY_ONLY = -8
NO_SUCH_PIECE = -10

ATTEMPTS = (ACCEPTED, WRONG_BUCKET, IMMOVABLE)

# How an episode has ended.
IN_PROGRESS = 0
CLEARED = 1
STALEMATE = 2
GIVEN_UP = 3
LOST = 4
EARLY_WIN = 5
