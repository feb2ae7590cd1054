import { Plus } from "lucide-react";
import type { KeyboardEvent, SubmitEvent } from "react";
import { call } from "../../../api/http";
import { serialQueue } from "../../../api/serialQueue";
import { showDone } from "../../../state/notices";
import { focusSelected } from "../../../state/view";
import { Problem, useRequest } from "../../../ui/form";
import { belongsToIme } from "../../../ui/platform";
import { useDraft } from "../drafts";

const inOrder = serialQueue();

function leave(event: KeyboardEvent) {
  if (!["Escape", "ArrowDown"].includes(event.key) || belongsToIme(event.nativeEvent)) return;
  event.preventDefault();
  focusSelected();
}

/** The field that adds a task by its title. It is free for the next one at once. */
export function QuickAdd({ room, isEndHidden }: { room: string; isEndHidden: boolean }) {
  const { fields, change } = useDraft(`quick ${room}`, { title: "" });
  const { problem, send } = useRequest();

  function add(event: SubmitEvent) {
    event.preventDefault();
    const title = fields.title.trim();
    if (!title) return;
    change({ title: "" });
    send(async () => {
      try {
        const { task } = await inOrder(() => call("task add", { room, title }));
        if (isEndHidden) showDone(`Added #${task} at the end of the backlog.`);
      } catch (error) {
        change((now) => ({ title: `${title} ${now.title}`.trim() }));
        throw error;
      }
    });
  }

  return (
    <form className="quick-add" onSubmit={add}>
      <label>
        <Plus />
        <input
          aria-label="Add a task"
          placeholder="Add a task"
          enterKeyHint="done"
          value={fields.title}
          onChange={({ target }) => change({ title: target.value })}
          onKeyDown={leave}
        />
      </label>
      <Problem text={problem} />
    </form>
  );
}
