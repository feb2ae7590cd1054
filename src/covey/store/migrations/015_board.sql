-- A task's place in its room's order.
ALTER TABLE tasks ADD COLUMN position INTEGER NOT NULL DEFAULT 0;
UPDATE tasks SET position = id;
CREATE INDEX tasks_in_order ON tasks (room, position) WHERE done IS NULL;
-- The agent that the task prefers.
ALTER TABLE tasks ADD COLUMN agent TEXT;
-- The names of its attached files, as JSON.
ALTER TABLE tasks ADD COLUMN attachments TEXT NOT NULL DEFAULT '[]';
-- What tells the item of a Markdown list that a task was made from.
ALTER TABLE tasks ADD COLUMN list_item TEXT;
CREATE INDEX tasks_by_list_item ON tasks (list_item) WHERE list_item IS NOT NULL;
-- The run of the board that the task belongs to.
ALTER TABLE tasks ADD COLUMN run INTEGER;

-- The board's runs, attempts and races, as JSON.
CREATE TABLE board_runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    record TEXT NOT NULL
);
CREATE TABLE attempts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    record TEXT NOT NULL
);
CREATE INDEX attempts_by_task ON attempts (json_extract(record, '$.task'));
CREATE INDEX attempts_by_end ON attempts (json_extract(record, '$.ended'));
CREATE TABLE races (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    record TEXT NOT NULL
);

CREATE INDEX turns_by_pane ON turns (pane);

-- Which task follows which, and how many that are not done each waits for. Triggers keep both true to `after`, so that
-- finding the next task to start does not go through all those that wait.
CREATE TABLE task_followers (
    first INTEGER NOT NULL,
    follower INTEGER NOT NULL,
    PRIMARY KEY (first, follower)
) WITHOUT ROWID;
CREATE INDEX task_followers_by_follower ON task_followers (follower);
ALTER TABLE tasks ADD COLUMN unmet INTEGER NOT NULL DEFAULT 0;
CREATE INDEX tasks_to_start ON tasks (room, run, position) WHERE done IS NULL AND holder_key IS NULL AND unmet = 0;

CREATE TRIGGER task_follows AFTER UPDATE OF after ON tasks BEGIN
    DELETE FROM task_followers WHERE follower = new.id;
    INSERT OR IGNORE INTO task_followers SELECT value, new.id FROM json_each(new.after);
    UPDATE tasks SET unmet = (
        SELECT count(*) FROM task_followers JOIN tasks earlier ON earlier.id = first
        WHERE follower = new.id AND earlier.done IS NULL
    ) WHERE id = new.id;
END;
CREATE TRIGGER task_added AFTER INSERT ON tasks WHEN new.after != '[]' BEGIN
    UPDATE tasks SET after = new.after WHERE id = new.id;
END;
CREATE TRIGGER task_done AFTER UPDATE OF done ON tasks WHEN old.done IS NULL AND new.done IS NOT NULL BEGIN
    UPDATE tasks SET unmet = unmet - 1 WHERE id IN (SELECT follower FROM task_followers WHERE first = new.id);
END;
CREATE TRIGGER task_removed AFTER DELETE ON tasks BEGIN
    UPDATE tasks SET unmet = unmet - 1
    WHERE old.done IS NULL AND id IN (SELECT follower FROM task_followers WHERE first = old.id);
    DELETE FROM task_followers WHERE first = old.id OR follower = old.id;
END;
UPDATE tasks SET after = after WHERE after != '[]';
