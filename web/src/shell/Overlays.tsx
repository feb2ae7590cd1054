import { Composer } from "../composer/Composer";
import { MovePicker } from "../palette/MovePicker";
import { Palette } from "../palette/Palette";
import { Picker } from "../palette/Picker";
import { NewPaneDialog } from "../panes/NewPaneDialog";
import { PromptDialog } from "../panes/PromptDialog";
import { SettingsDialog } from "../settings/SettingsDialog";
import { Sidebar } from "../sidebar/Sidebar";
import { closeOverlay, useOverlay } from "../state/overlay";
import { Modal } from "../ui/Dialog";
import { later } from "../ui/later";
import { ConfirmDialog, NameDialog } from "../ui/questions";

const CleanUpDialog = later("The dialog", async () => (await import("../git/CleanUpDialog")).CleanUpDialog);
const History = later("The history", async () => (await import("../history/History")).History);
const MembersDialog = later("The dialog", async () => (await import("../rooms/MembersDialog")).MembersDialog);
const TableDialog = later("The round table", async () => (await import("../rooms/TableDialog")).TableDialog);

export function Overlays() {
  const open = useOverlay(({ open }) => open);
  switch (open?.kind) {
    case undefined:
      return null;
    case "palette":
      return <Palette />;
    case "composer":
      return <Composer />;
    case "settings":
      return <SettingsDialog />;
    case "new-pane":
      return <NewPaneDialog place={open.place} />;
    case "prompt":
      return <PromptDialog panes={open.panes} />;
    case "move":
      return <MovePicker pane={open.pane} />;
    case "history":
      return <History workspace={open.workspace} />;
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
