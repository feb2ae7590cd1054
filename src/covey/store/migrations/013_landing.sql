ALTER TABLE isolation ADD COLUMN strategy TEXT;

ALTER TABLE isolation ADD COLUMN checks_together INTEGER NOT NULL DEFAULT 0;

CREATE TABLE landing_entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    entry TEXT NOT NULL
);

-- The id is a worktree's.
CREATE TABLE replayed_work (
    id INTEGER PRIMARY KEY,
    work TEXT NOT NULL,
    landed TEXT NOT NULL
);
