-- The first line of the first prompt that a worktree was given.
ALTER TABLE worktrees ADD COLUMN title TEXT;
