import { FolderOpen, Plus } from "lucide-react";
import { run } from "../actions/run";
import { Approvals } from "../features/approvals/Approvals";
import { showsChat } from "../features/chat/toggle";
import { Grid } from "../features/layout/Grid";
import { KeyBar, PaneStrip } from "../features/layout/PhoneBars";
import { TabBar } from "../features/layout/TabBar";
import { LinkBanner } from "../features/machines/LinkState";
import { useReportView } from "../features/notifications/visibility";
import { LeaderHints } from "../palette/LeaderHints";
import { DialogHost } from "../state/dialog";
import { usePanels } from "../state/panels";
import { useSocket } from "../state/session";
import { currentPane, currentWorkspace, useView } from "../state/view";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { ErrorBoundary } from "../ui/ErrorBoundary";
import { useNarrow } from "../ui/hooks";
import { lazyComponent } from "../ui/lazyComponent";
import { MenuHost } from "../ui/Menu";
import { Sidebar } from "./sidebar/Sidebar";
import { OpenSidePanel } from "./SidePanel";

const Board = lazyComponent("The board", async () => (await import("../features/board/Board")).Board);

/** The owner's page: sidebar, tabs, panes and side panel. */
export function Workbench() {
  const workspace = useView(currentWorkspace);
  const connected = useSocket() !== undefined;
  const { sidebar, board } = usePanels();
  const narrow = useNarrow();
  return (
    <div className="workbench" data-stale={!connected || undefined}>
      {sidebar && !narrow && <Sidebar />}
      <main>
        <Approvals />
        {workspace ? (
          <>
            <TabBar workspace={workspace} />
            {narrow && !board && <PaneStrip />}
            <div className="work-area">
              <ErrorBoundary what="This workspace" showing={workspace.workspace}>
                <Grid workspace={workspace} cover={board && <Board />} />
                <OpenSidePanel workspace={workspace} />
              </ErrorBoundary>
              <LinkBanner />
            </div>
            {narrow && !board && <TerminalKeys />}
          </>
        ) : (
          <NoWorkspace />
        )}
      </main>
      <DialogHost />
      <MenuHost />
      <LeaderHints />
    </div>
  );
}

/**
 * The phone's key bar. It is inert while the terminal is covered, or it could answer a dialog that cannot be seen. It
 * keeps its room meanwhile, so that the terminal keeps its size.
 */
function TerminalKeys() {
  const panel = usePanels(({ side }) => side !== null);
  const covered = useView((view) => {
    const pane = currentPane(view);
    return !!pane && showsChat(view, pane);
  });
  return (
    <div className="terminal-keys" inert={covered || panel}>
      <KeyBar />
    </div>
  );
}

function NoWorkspace() {
  useReportView();
  return (
    <Empty icon={<FolderOpen />} title="No workspace is open">
      <p>
        Choose a folder and the agents to work in it, or run <code>covey</code> in a project's folder.
      </p>
      <Button kind="primary" onClick={() => run("new-workspace")}>
        <Plus /> Start a workspace
      </Button>
    </Empty>
  );
}
