-- Approved commands are kept like the owner's other grants.
INSERT INTO facts
SELECT 'trusted commands', json_group_array(json_object('repository', repository, 'command', command))
FROM approved_commands;

DROP TABLE approved_commands;
