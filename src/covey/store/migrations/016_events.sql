-- The ids have no gaps, and the newest row is never deleted.
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    -- The event as JSON, as `events` prints it.
    event TEXT NOT NULL,
    -- Who may see it besides the owner, as a JSON list, and the tool that they must not have been denied.
    readers TEXT NOT NULL,
    tool TEXT NOT NULL,
    -- Set on the latest event about something that has not ended, so that the next host can say what became of it.
    subject TEXT
);

CREATE INDEX events_by_subject ON events (subject) WHERE subject IS NOT NULL;
