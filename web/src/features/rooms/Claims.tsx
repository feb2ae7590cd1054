// The paths that members have claimed.
import { Lock } from "lucide-react";
import { call } from "../../api/http";
import { attempt } from "../../state/notices";
import { useToolQuery } from "../../state/queries";
import { paneById, useView, workspaceById } from "../../state/view";
import { Path } from "../../ui/Path";
import { addressOf, type Member } from "./actions";

/** Releases a holder's claims on these paths, or all of its claims if none is given. */
export const release = (holder: Member, ...paths: string[]) =>
  attempt(call("claim", { release: true, holder: addressOf(holder), paths }));

export function Claims({ holder, paths }: { holder: Member; paths: string[] }) {
  const folder = useView((view) => workspaceById(view, paneById(view, holder.pane)?.workspace)?.folder);
  const within = (path: string) => (folder && path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path);
  if (paths.length === 0) return null;
  return (
    <ul className="claims" aria-label={`Claims of ${holder.handle}`}>
      {paths.map((path) => (
        <li key={path}>
          <Lock /> <Path path={within(path)} />
          <button
            type="button"
            className="room-link"
            aria-label={`Release ${within(path)}`}
            onClick={() => release(holder, path)}
          >
            Release
          </button>
        </li>
      ))}
    </ul>
  );
}

/** The claims of panes and guests that are in no room. They hold up every room's members alike. */
export function ClaimsFromOutside() {
  const claims = useToolQuery("claim", {}, { staleOn: "board" })?.claims.filter(({ room }) => room === null) ?? [];
  const holders = new Map(claims.map(({ pane, holder }) => [holder, pane]));
  return [...holders].map(([handle, pane]) => {
    const paths = claims.filter(({ holder }) => holder === handle).map(({ path }) => path);
    return (
      <div key={handle}>
        <h3 className="caption">Claimed by {handle}, in no room</h3>
        <Claims holder={{ pane, handle }} paths={paths} />
      </div>
    );
  });
}
