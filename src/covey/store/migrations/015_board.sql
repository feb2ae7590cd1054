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
