import "./tabs.css";
import { PanelLeft, Plus, SquarePlus, X } from "lucide-react";
import { withShortcut } from "../../actions/keymap";
import { run } from "../../actions/run";
import type { TabView, WorkspaceView } from "../../api/types";
import { SideButtons } from "../../app/SidePanel";
import { tabTitle } from "../../state/format";
import { attempt } from "../../state/notices";
import { usePanels } from "../../state/panels";
import { mostUrgent, needingAttention } from "../../state/status";
import { goTo, useView } from "../../state/view";
import { Button, IconButton } from "../../ui/Button";
import { useNarrow } from "../../ui/hooks";
import { arrowKeys } from "../../ui/keyboard";
import { openMenu } from "../../ui/Menu";
import { StatusMark } from "../../ui/StatusLabel";
import { BoardButton } from "../board/BoardButton";
import { closeTab } from "../panes/closing";
import { draggable, useDropTarget } from "./dragging";
import { movePane, moveToNewTab } from "./moving";
import { renameTab, reorderTab, tabActions } from "./tabActions";
import { useKeepInView } from "./useKeepInView";

/** The row of a workspace's tabs, with the buttons for the sidebar, the side panels and a new pane. */
export function TabBar({ workspace }: { workspace: WorkspaceView }) {
  const { sidebar } = usePanels();
  const away = useNarrow() || !sidebar;
  const needing = useView((view) => needingAttention(view.panes).length);
  const toNewTab = useDropTarget({ pane: (pane) => moveToNewTab(pane, workspace.workspace) });
  return (
    <div className="tab-bar">
      <span className="tab-bar-sidebar badged">
        <IconButton
          icon={PanelLeft}
          label="Sidebar"
          title={withShortcut("Sidebar", "toggle-sidebar")}
          aria-expanded={!away}
          onClick={() => run("toggle-sidebar")}
        />
        {away && needing > 0 && (
          <span className="badge" role="img" aria-label={`${needing} need you`}>
            {needing}
          </span>
        )}
      </span>
      <h1 className={away ? "clip" : "unseen"}>{workspace.name}</h1>
      <BoardButton />
      <nav aria-label="Tabs" onKeyDown={arrowKeys("ArrowLeft", "ArrowRight", ".tab-title")}>
        <ul>
          {workspace.tabs.map((tab, index) => (
            <Tab key={tab.tab} tab={tab} index={index} workspace={workspace} />
          ))}
        </ul>
      </nav>
      <div className="tab-bar-rest" {...toNewTab}>
        <IconButton
          icon={Plus}
          label="New tab"
          title={withShortcut("New tab", "new-tab")}
          onClick={() => run("new-tab")}
        />
      </div>
      <SideButtons />
      <Button aria-label="New pane" title={withShortcut("New pane", "new-pane")} onClick={() => run("new-pane")}>
        <SquarePlus /> <span className="if-wide">New pane</span>
      </Button>
    </div>
  );
}

function Tab({ tab, index, workspace }: { tab: TabView; index: number; workspace: WorkspaceView }) {
  const covered = usePanels(({ board }) => board);
  const current = useView((view) => view.tab === tab.tab) && !covered;
  const title = useView((view) => tabTitle(tab, view.panes));
  const status = useView((view) => mostUrgent(view.panes.filter((pane) => pane.tab === tab.tab)));
  const target = useDropTarget({
    pane: (pane) => attempt(movePane(pane, { tab: String(tab.tab) })),
    tab: (other) => reorderTab(other, index),
  });
  const item = useKeepInView<HTMLLIElement>(current);

  return (
    <li
      ref={item}
      className="tab"
      onContextMenu={(event) => openMenu(event, title, tabActions(tab, workspace))}
      {...draggable("tab", tab.tab)}
      {...target}
    >
      <button
        type="button"
        className="tab-title"
        aria-current={current}
        onClick={() => goTo({ tab: tab.tab })}
        onDoubleClick={() => renameTab(tab)}
      >
        {status && <StatusMark status={status} />}
        <span className="clip">{title}</span>
        {!tab.name && tab.panes.length > 1 && <span className="muted">+{tab.panes.length - 1}</span>}
      </button>
      <IconButton icon={X} label={`Close tab ${title}`} onClick={() => closeTab(tab)} />
    </li>
  );
}
