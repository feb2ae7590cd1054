// Tasks that come from a forge's issues.
import { Import } from "lucide-react";
import { call } from "../../api/http";
import type { RoomView } from "../../api/types";
import { counted } from "../../state/format";
import { showDone } from "../../state/notices";
import { useToolQuery } from "../../state/queries";
import { gitOf, useView } from "../../state/view";
import { IconButton } from "../../ui/Button";
import { ExternalLink } from "../../ui/ExternalLink";
import { askForText } from "../../ui/simpleDialogs";

/** The button that adds tasks from issues. A paired device has no right to that. */
export function ImportButton({ room }: { room: RoomView }) {
  const workspace = useView((view) => !view.device && gitOf(view, room.workspace ?? view.workspace)?.workspace);
  if (!workspace) return null;

  async function save(text: string) {
    const issues = text.split(/[\s,]+/).filter(Boolean);
    if (issues.length === 0) throw new Error("Give an issue's number or address.");
    const { known } = await call("task import", { room: room.name, workspace: String(workspace), sources: issues });
    if (known.length > 0) showDone(`${counted(known.length, "issue")} had a task already.`);
  }
  const ask = () =>
    askForText({
      title: "Add tasks from issues",
      description: "Each task gets its issue's title and text, which agents will read.",
      label: "Numbers or addresses",
      button: "Add",
      current: "",
      save,
    });
  return <IconButton icon={Import} label="Add tasks from issues…" onClick={ask} />;
}

/** The address and the text of a task's issue, which is shown as it was written. */
export function IssueDetail({ room, task, url }: { room: string; task: number; url: string }) {
  const body = useToolQuery("task show", { room, task })?.body;
  return (
    <>
      <p>
        <ExternalLink href={url}>{url}</ExternalLink>
      </p>
      {body && <p className="as-typed">{body}</p>}
    </>
  );
}
