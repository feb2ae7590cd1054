import { TriangleAlert } from "lucide-react";
import type { PaneView } from "../../api/types";
import { showSidePanel } from "../../app/sidePanels";
import { firstFew } from "../../state/format";
import { useView } from "../../state/view";
import { conflictCaveat, GIT_PANEL } from "./conflicts";

/** The warning in the header of a pane whose changes would conflict. It leads to the Git panel. */
export function ConflictMark({ pane: { pane } }: { pane: PaneView }) {
  const warning = useView(({ git }) =>
    git
      .flatMap(({ places, conflicts }) => {
        const path = places.find(({ panes }) => panes.includes(pane))?.path ?? "";
        return conflicts.filter(({ paths }) => paths.includes(path));
      })
      .map((one) => `${one.worktrees.join(" and ")} would conflict in ${firstFew(one.files)}${conflictCaveat(one)}`)
      .join("\n"),
  );
  if (!warning) return null;
  return (
    <button
      type="button"
      className="icon-button"
      style={{ color: "var(--blocked)" }}
      aria-label={warning}
      title={warning}
      onClick={() => showSidePanel(GIT_PANEL)}
    >
      <TriangleAlert />
    </button>
  );
}
