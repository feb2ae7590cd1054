-- The worktrees that have been removed or were made for a task, so that what was spent in them keeps its name.
CREATE TABLE usage_places (
    path TEXT NOT NULL,
    created REAL NOT NULL,
    name TEXT NOT NULL,
    -- The folder in the person's own working tree that it was made from.
    source TEXT NOT NULL,
    task INTEGER,
    title TEXT,
    PRIMARY KEY (path, created)
);
