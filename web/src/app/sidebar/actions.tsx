// Showing the sidebar, which on a narrow screen is a drawer.
import { flushSync } from "react-dom";
import { closeDialog, openDialog, openedWith, useDialog } from "../../state/dialog";
import { toggleSidebar, usePanels } from "../../state/panels";
import { Modal } from "../../ui/Dialog";
import { narrowScreen } from "../../ui/hooks";
import { keyboardOf } from "../../ui/keyboard";
import { Sidebar } from "./Sidebar";

function Drawer() {
  return (
    <Modal className="drawer" label="Workspaces and agents" onClose={closeDialog}>
      <Sidebar />
    </Modal>
  );
}

export function toggleSidebarOrDrawer() {
  if (!narrowScreen.matches) toggleSidebar();
  else if (!useDialog.getState().open) openDialog(Drawer, {});
  else if (openedWith(Drawer)) closeDialog();
}

export function focusSidebar() {
  if (narrowScreen.matches) {
    openDialog(Drawer, {});
    return;
  }
  flushSync(() => usePanels.setState({ sidebar: true }));
  (keyboardOf(".pane-list") ?? document.querySelector<HTMLElement>(".sidebar button"))?.focus();
}
