import { Import, Plus, SquareKanban } from "lucide-react";
import { Button } from "../../../ui/Button";
import { Empty } from "../../../ui/Empty";
import { openImport, openNewTask } from "../dialogs/open";

/** What a board with no tasks says in place of its columns. */
export function Welcome({ room }: { room: string }) {
  return (
    <Empty icon={<SquareKanban />} title="From a backlog to your branch">
      <p>
        Add some tasks, and press Run. Each gets an agent and a worktree of its own, goes through your check, and waits
        here for you to land it.
      </p>
      <div className="dialog-actions">
        <Button onClick={() => openImport(room)}>
          <Import /> Import a list or issues
        </Button>
        <Button kind="primary" onClick={() => openNewTask(room)}>
          <Plus /> Add a task
        </Button>
      </div>
    </Empty>
  );
}
