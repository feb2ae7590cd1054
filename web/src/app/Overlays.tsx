import { NewWorkspaceDialog } from "../features/teams/NewWorkspaceDialog";
import { MovePicker } from "../features/layout/MovePicker";
import { Palette } from "../palette/Palette";
import { Picker } from "../palette/Picker";
import { NewPaneDialog } from "../features/panes/NewPaneDialog";
import { PromptDialog } from "../features/prompts/PromptDialog";
import { SettingsDialog } from "../features/settings/SettingsDialog";
import { Sidebar } from "./sidebar/Sidebar";
import { closeOverlay, useOverlay } from "../state/overlay";
import { Modal } from "../ui/Dialog";
import { lazyComponent } from "../ui/lazyComponent";
import { ConfirmDialog, NameDialog } from "../ui/simpleDialogs";

const CleanUpDialog = lazyComponent(
  "The dialog",
  async () => (await import("../features/worktrees/CleanUpDialog")).CleanUpDialog,
);
const HistoryDialog = lazyComponent(
  "The history",
  async () => (await import("../features/chat/HistoryDialog")).HistoryDialog,
);
const MembersDialog = lazyComponent(
  "The dialog",
  async () => (await import("../features/rooms/MembersDialog")).MembersDialog,
);
const TableDialog = lazyComponent(
  "The round table",
  async () => (await import("../features/round_tables/TableDialog")).TableDialog,
);

export function Overlays() {
  const open = useOverlay(({ open }) => open);
  switch (open?.kind) {
    case undefined:
      return null;
    case "palette":
      return <Palette />;
    case "composer":
      return <NewWorkspaceDialog />;
    case "settings":
      return <SettingsDialog />;
    case "new-pane":
      return <NewPaneDialog place={open.place} />;
    case "prompt":
      return <PromptDialog panes={open.panes} />;
    case "move":
      return <MovePicker pane={open.pane} />;
    case "history":
      return <HistoryDialog workspace={open.workspace} />;
    case "pick":
      return <Picker label={open.label} placeholder={open.label} groups={open.groups} />;
    case "clean-up":
      return <CleanUpDialog workspace={String(open.workspace)} onClose={closeOverlay} />;
    case "members":
      return <MembersDialog room={open.room} />;
    case "table":
      return <TableDialog {...open} />;
    case "name":
      return <NameDialog {...open} />;
    case "confirm":
      return <ConfirmDialog {...open} />;
    case "drawer":
      return (
        <Modal className="drawer" label="Workspaces and agents" onClose={closeOverlay}>
          <Sidebar />
        </Modal>
      );
  }
}
