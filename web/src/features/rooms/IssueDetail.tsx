import { useToolQuery } from "../../state/queries";
import { ExternalLink } from "../../ui/ExternalLink";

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
