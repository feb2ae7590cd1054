-- The first line of the first prompt that a worktree was given.
ALTER TABLE worktrees ADD COLUMN title TEXT;
ALTER TABLE worktrees ADD COLUMN owns_branch INTEGER NOT NULL DEFAULT 1;
ALTER TABLE worktrees ADD COLUMN made_by_setup TEXT NOT NULL DEFAULT '{}';
ALTER TABLE worktrees ADD COLUMN earlier_paths TEXT NOT NULL DEFAULT '[]';
ALTER TABLE worktrees ADD COLUMN restoring TEXT;

CREATE TABLE removed_worktrees (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    worktree TEXT NOT NULL,
    removed REAL NOT NULL,
    tip TEXT,
    saved TEXT
);

-- The agent that wrote a note. The person's own have none.
ALTER TABLE review_notes ADD COLUMN author TEXT;

CREATE TABLE agent_reviews (
    -- The reviewer's turn.
    id INTEGER PRIMARY KEY,
    pane INTEGER NOT NULL,
    agent TEXT NOT NULL,
    workspace INTEGER NOT NULL,
    checkout TEXT NOT NULL,
    unread INTEGER NOT NULL,
    notes TEXT NOT NULL,
    status TEXT NOT NULL,
    summary TEXT NOT NULL
);
