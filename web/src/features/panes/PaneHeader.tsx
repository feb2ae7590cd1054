import {
  ChevronDown,
  CornerDownRight,
  Ellipsis,
  GitBranch,
  Maximize2,
  Minimize2,
  ShieldOff,
  Users,
  X,
} from "lucide-react";
import { memo, type MouseEvent } from "react";
import { useShallow } from "zustand/react/shallow";
import { withShortcut } from "../../actions/keymap";
import type { PaneView } from "../../api/types";
import { declared } from "../../app/feature";
import { counted, paneTitle } from "../../state/format";
import { statusWord } from "../../state/status";
import { agentName, goToPane, paneById, useView } from "../../state/view";
import { IconButton } from "../../ui/Button";
import { useNarrow } from "../../ui/hooks";
import { openMenu } from "../../ui/Menu";
import { Path } from "../../ui/Path";
import { paneIcon, PaneMark } from "../../ui/StatusLabel";
import { draggable } from "../layout/dragging";
import { toggleMaximised } from "../layout/moving";
import { paneActions } from "./actions";
import { SKIP_WARNING, switchActions } from "./agentActions";
import { closePane, closeWord } from "./closing";

/** The bar over a pane, with its name, state, place and buttons. */
export const PaneHeader = memo(function PaneHeader({ pane }: { pane: PaneView }) {
  const maximised = useView((view) => view.maximised.some((tab) => tab === pane.tab));
  const crowded = useView((view) => view.panes.some((other) => other.tab === pane.tab && other.pane !== pane.pane));
  const agent = useView((view) => agentName(view, pane.agent));
  const narrow = useNarrow();
  const place = pane.target ?? pane.cwd;
  const starter = pane.started_by && `started by ${pane.started_by}`;
  const facts = [
    `${pane.handle} (pane ${pane.pane})`,
    pane.name && pane.address,
    pane.reason,
    agent,
    starter,
    pane.branch,
    place,
  ];
  // A narrow header drops its last facts, and among worktrees the branch is what tells panes apart.
  const isolated = useView(({ git }) =>
    git.some(({ places }) => places.some(({ worktree, panes }) => worktree && panes.includes(pane.pane))),
  );
  const branch = pane.branch && (
    <span className="pane-fact muted">
      <GitBranch role="img" aria-label="Branch" /> <span className="clip">{pane.branch}</span>
    </span>
  );
  const showMenu = (event: MouseEvent) => openMenu(event, pane.handle, paneActions(pane));
  const showAgents = (event: MouseEvent) => openMenu(event, `Agent of ${pane.handle}`, switchActions(pane));
  const sizing = maximised ? "Show all panes" : "Maximise";
  const onBackground = (act: () => void) => (event: MouseEvent) => {
    if (!(event.target as Element).closest("button")) act();
  };
  return (
    <header className="pane-header" onContextMenu={showMenu} {...draggable("pane", pane.pane)}>
      <div
        className="pane-facts"
        title={facts.filter(Boolean).join("\n")}
        onClick={onBackground(() => goToPane(pane))}
        onDoubleClick={onBackground(() => toggleMaximised(pane))}
      >
        <h2>
          <PaneMark pane={pane} />
          <span className="clip">{paneTitle(pane)}</span>
        </h2>
        {pane.kind === "terminal" && <span className="pane-state">{statusWord(pane)}</span>}
        {pane.unsaved && <span className="pane-reason">unsaved</span>}
        {pane.reason && <span className="pane-reason clip">{pane.reason}</span>}
        {isolated && branch}
        {agent && (
          <button
            type="button"
            className="pane-fact muted"
            aria-haspopup="menu"
            title={pane.address ? undefined : "Switch agent"}
            disabled={pane.address !== null}
            onClick={showAgents}
          >
            <span className="clip">{agent}</span> {!pane.address && <ChevronDown />}
          </button>
        )}
        <RelatedPanes pane={pane} />
        {!isolated && branch}
        <Path path={place} />
      </div>
      {pane.skips_approvals && (
        <span className="pane-skips" role="img" aria-label="Skips approvals" title={`It will ${SKIP_WARNING}`}>
          <ShieldOff /> <span data-spare>skips approvals</span>
        </span>
      )}
      {declared("paneButtons").map(({ component: Part }, index) => (
        <Part key={index} pane={pane} />
      ))}
      {crowded && !narrow && (
        <IconButton
          icon={maximised ? Minimize2 : Maximize2}
          label={sizing}
          title={withShortcut(sizing, "maximise")}
          data-spare
          onClick={() => toggleMaximised(pane)}
        />
      )}
      <IconButton icon={Ellipsis} label="Pane actions" aria-haspopup="menu" onClick={showMenu} />
      <IconButton
        icon={X}
        label={closeWord(pane)}
        title={withShortcut(closeWord(pane), "close-pane")}
        data-spare
        onClick={() => closePane(pane)}
      />
    </header>
  );
});

/** The pane that started this one, and those that this one started. */
function RelatedPanes({ pane }: { pane: PaneView }) {
  const starter = useView((view) => paneById(view, pane.starter_pane));
  const helpers = useView(useShallow((view) => view.panes.filter(({ starter_pane }) => starter_pane === pane.pane)));
  const listHelpers = (event: MouseEvent) =>
    openMenu(event, `Helpers of ${pane.handle}`, [
      helpers.map((helper) => ({
        title: helper.handle,
        icon: paneIcon(helper),
        detail: statusWord(helper),
        run: () => goToPane(helper),
      })),
    ]);
  return (
    <>
      {pane.started_by && (
        <button
          type="button"
          className="pane-fact muted"
          disabled={!starter}
          onClick={starter && (() => goToPane(starter))}
        >
          <CornerDownRight /> <span className="clip">started by {starter?.handle ?? pane.started_by}</span>
        </button>
      )}
      {helpers.length > 0 && (
        <button type="button" className="pane-fact muted" aria-haspopup="menu" onClick={listHelpers}>
          <Users /> {counted(helpers.length, "helper")}
        </button>
      )}
    </>
  );
}
