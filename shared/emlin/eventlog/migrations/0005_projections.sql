-- Projections of the public events. A rebuild runs this script again if a table has been dropped.
-- A rating is ER, EP and ED in tenths, as ER * 1000000 + EP * 1000 + ED, which sorts as ratings do.

CREATE TABLE IF NOT EXISTS games (
    arena     text COLLATE "C",
    game      integer,
    phase     text NOT NULL,  -- 'listed' for a game that another referee ran
    opened_at timestamptz,
    deal      text NOT NULL,
    dealer    text,
    entries   integer NOT NULL,
    puzzles   integer NOT NULL,
    hardest   integer NOT NULL,
    winners   text[] NOT NULL,
    top_score integer,
    PRIMARY KEY (arena, game)
);

-- One row for each player in each final game.
CREATE TABLE IF NOT EXISTS results (
    arena    text COLLATE "C",
    game     integer,
    player   text COLLATE "C",
    name     text NOT NULL,
    score    bigint NOT NULL,
    place    integer NOT NULL,
    won      boolean NOT NULL,
    dealt    boolean NOT NULL,
    entries  integer NOT NULL,
    standing integer NOT NULL,
    diamonds integer NOT NULL,
    hardest  integer,
    PRIMARY KEY (arena, game, player)
);
CREATE INDEX IF NOT EXISTS results_by_player ON results (arena, player, game);

-- The sums of `results`.
CREATE TABLE IF NOT EXISTS careers (
    arena    text COLLATE "C",
    player   text COLLATE "C",
    name     text NOT NULL,
    games    integer NOT NULL,
    wins     integer NOT NULL,
    deals    integer NOT NULL,
    score    bigint NOT NULL,
    best     bigint NOT NULL,
    entries  integer NOT NULL,
    standing integer NOT NULL,
    diamonds integer NOT NULL,
    hardest  integer,
    PRIMARY KEY (arena, player)
);

CREATE TABLE IF NOT EXISTS puzzles (
    arena     text COLLATE "C",
    game      integer,
    line      integer,  -- its place in the game's listing; another referee's ordinals may repeat
    ordinal   integer NOT NULL,
    kind      text NOT NULL,
    verified  boolean NOT NULL,
    grid      text NOT NULL,
    rating    integer NOT NULL,
    purity    smallint NOT NULL,  -- 1 for a pearl, 2 for a diamond
    clues     smallint NOT NULL,
    player    text NOT NULL,
    sought_as text COLLATE "C" NOT NULL,  -- the player's name, as `as_seen` gives it
    canonical text COLLATE "C" NOT NULL,
    pattern   text COLLATE "C" NOT NULL,
    PRIMARY KEY (arena, game, line)
);
-- Each search reads one of these in order and stops at a page's end, or else finds few rows to sort.
CREATE INDEX IF NOT EXISTS puzzles_by_rating ON puzzles (rating, game, line, arena);
CREATE INDEX IF NOT EXISTS puzzles_by_clues ON puzzles (clues, rating, game, line, arena);
CREATE INDEX IF NOT EXISTS puzzles_by_player ON puzzles (sought_as, rating, game, line, arena);
CREATE INDEX IF NOT EXISTS puzzles_by_both ON puzzles (sought_as, clues, rating, game, line, arena);
CREATE INDEX IF NOT EXISTS pearls_by_rating ON puzzles (rating, game, line, arena) WHERE purity >= 1;
CREATE INDEX IF NOT EXISTS pearls_by_clues ON puzzles (clues, rating, game, line, arena) WHERE purity >= 1;
CREATE INDEX IF NOT EXISTS pearls_by_player ON puzzles (sought_as, rating, game, line, arena) WHERE purity >= 1;
CREATE INDEX IF NOT EXISTS pearls_by_both ON puzzles (sought_as, clues, rating, game, line, arena) WHERE purity >= 1;
CREATE INDEX IF NOT EXISTS puzzles_by_source ON puzzles (verified, rating, game, line, arena);
CREATE INDEX IF NOT EXISTS puzzles_by_game ON puzzles (game);
CREATE INDEX IF NOT EXISTS puzzles_by_pattern ON puzzles (pattern);
CREATE INDEX IF NOT EXISTS puzzles_by_isomorph ON puzzles USING hash (canonical);
