import type { Submitted } from "../../api/types";
import { closeDialog } from "../../state/dialog";
import { Button } from "../../ui/Button";
import { copy } from "../../ui/copy";
import { ExternalLink } from "../../ui/ExternalLink";

/** The dialog's end: what was done, with the link. */
export function Pushed({ outcome: { done, url } }: { outcome: Submitted }) {
  const [before, after] = url ? done.split(url) : [done];
  return (
    <>
      <p className="pull-pushed" role="status">
        {before}
        {url && <ExternalLink href={url}>{url}</ExternalLink>}
        {after}
      </p>
      <div className="dialog-actions">
        {url && <Button onClick={() => copy(url, "the link")}>Copy the link</Button>}
        <Button kind="primary" autoFocus onClick={closeDialog}>
          Done
        </Button>
      </div>
    </>
  );
}
