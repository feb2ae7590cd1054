// Files and web pages in panes, and the tree of a workspace's files.
import { FolderTree } from "lucide-react";
import type { Feature, SidePanel } from "../../app/feature";
import { lazyComponent } from "../../ui/lazyComponent";
import { EditorView } from "./EditorView";
import { PreviewView } from "./preview/PreviewView";

const Explorer = lazyComponent("The files", async () => (await import("./explorer/Explorer")).Explorer);

export const explorerPanel: SidePanel = {
  order: 30,
  id: "explorer",
  label: "Files",
  icon: FolderTree,
  action: { id: "toggle-explorer", title: "Show or hide the files" },
  width: 250,
  component: Explorer,
};

export const editor: Feature = {
  paneViews: [
    { kind: "editor", component: EditorView },
    { kind: "web", component: PreviewView },
  ],
  sidePanels: [explorerPanel],
};
