-- The pull requests that Covey follows, and each worktree's latest run of `pr`, as JSON.
CREATE TABLE followed_pulls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    record TEXT NOT NULL
);
CREATE TABLE submissions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    record TEXT NOT NULL
);

-- The last commit of a worktree's that a forge has merged.
ALTER TABLE worktrees ADD COLUMN merged_on_forge TEXT;
-- Whether its code came from someone else's fork, so that none of it is run unasked.
ALTER TABLE worktrees ADD COLUMN is_foreign INTEGER NOT NULL DEFAULT 0;

-- The address of the comment on a forge that a note stands for.
ALTER TABLE review_notes ADD COLUMN url TEXT;
ALTER TABLE review_notes ADD COLUMN is_held INTEGER NOT NULL DEFAULT 0;

ALTER TABLE tasks ADD COLUMN body TEXT;
-- The address of the issue that a task was made from.
ALTER TABLE tasks ADD COLUMN url TEXT;
CREATE INDEX tasks_by_url ON tasks (url) WHERE url IS NOT NULL;
