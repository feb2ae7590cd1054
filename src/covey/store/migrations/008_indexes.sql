-- Finished tasks and turns pile up, and looking for the others must not go through them.
DROP INDEX tasks_by_room;
CREATE INDEX tasks_by_room ON tasks (room, done);
CREATE INDEX turns_by_sender ON turns (sender_key, pane);
