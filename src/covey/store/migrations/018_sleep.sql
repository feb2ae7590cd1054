-- A pane is asleep exactly while it has a row here. The id is the pane's.
CREATE TABLE sleeping_panes (
    id INTEGER PRIMARY KEY,
    screen BLOB NOT NULL
);
