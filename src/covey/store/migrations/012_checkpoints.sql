-- What each turn did to its working tree. The id is the turn's. The files' contents are in the folder `checkpoints`.
CREATE TABLE checkpoints (
    id INTEGER PRIMARY KEY,
    pane INTEGER NOT NULL,
    handle TEXT NOT NULL,
    workspace INTEGER NOT NULL,
    began REAL NOT NULL,
    ended REAL,
    -- The top of the working tree, as bytes.
    top BLOB,
    -- The checkpoint from before the turn, as JSON, for as long as the turn's changes have not been worked out.
    start TEXT,
    changes TEXT,
    bytes INTEGER NOT NULL,
    problem TEXT,
    cautions TEXT NOT NULL,
    -- The latest undo, as JSON, unless it has been redone.
    undone TEXT
);
CREATE INDEX checkpoints_by_pane ON checkpoints (pane);
CREATE INDEX checkpoints_by_top ON checkpoints (top, ended);

-- Each undo or redo that is under way, so that the next host can complete it or take it back.
CREATE TABLE undos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    turn INTEGER NOT NULL,
    top BLOB NOT NULL,
    folder TEXT NOT NULL,
    -- What the agent is told. It is set once every file is in place.
    news TEXT
);
