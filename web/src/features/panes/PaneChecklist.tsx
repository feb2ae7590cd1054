import type { ReactNode } from "react";
import type { PaneView } from "../../api/types";
import { useView } from "../../state/view";
import { StatusLabel } from "../../ui/StatusLabel";

interface Props {
  panes: PaneView[];
  /** The ids of the ticked panes, in the order in which they were ticked. */
  ticked: number[];
  onChange: (ticked: number[]) => void;
  detail?: (pane: PaneView) => ReactNode;
}

/** A list of panes to tick, one by one or a workspace at a time. */
export function PaneChecklist({ panes, ticked, onChange, detail }: Props) {
  const workspaces = useView((view) => view.workspaces);
  function box(group: PaneView[]) {
    const ids = group.map(({ pane }) => pane);
    const tick = (on: boolean) =>
      onChange(on ? [...new Set([...ticked, ...ids])] : ticked.filter((id) => !ids.includes(id)));
    return (
      <input
        type="checkbox"
        checked={ids.every((id) => ticked.includes(id))}
        onChange={({ target }) => tick(target.checked)}
      />
    );
  }
  return (
    <div className="choices recipients">
      {workspaces.map(({ workspace, name }) => {
        const group = panes.filter((pane) => pane.workspace === workspace);
        return (
          group.length > 0 && (
            <div key={workspace} role="group" aria-label={name}>
              <label className="caption">
                {box(group)} <span className="clip">All in {name}</span>
              </label>
              {group.map((pane) => (
                <label key={pane.pane}>
                  {box([pane])} <span className="clip">{pane.handle}</span>
                  {detail && <small className="muted">{detail(pane)}</small>} <StatusLabel pane={pane} />
                </label>
              ))}
            </div>
          )
        );
      })}
    </div>
  );
}
