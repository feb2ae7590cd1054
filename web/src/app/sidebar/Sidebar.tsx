import "./sidebar.css";
import { MessagesSquare, Newspaper, OctagonPause, Search, Settings } from "lucide-react";
import { memo, type KeyboardEvent } from "react";
import { shortcutOf, withShortcut } from "../../actions/keymap";
import { run } from "../../actions/run";
import { openCatchUp } from "../../features/catching_up/open";
import { openPalette } from "../../palette/Palette";
import { focusSelected } from "../../state/view";
import { Button, IconButton } from "../../ui/Button";
import { arrowKeys } from "../../ui/keyboard";
import { Logo } from "../../ui/Logo";
import { PaneList } from "./PaneList";
import { WorkspaceList } from "./WorkspaceList";

const walk = arrowKeys("ArrowUp", "ArrowDown", ".sidebar-row");

function onKeyDown(event: KeyboardEvent<HTMLElement>) {
  if (event.key === "Escape") focusSelected();
  else walk(event);
}

/** The column of workspaces and panes, with the buttons for search, prompts and settings. */
export const Sidebar = memo(function Sidebar() {
  return (
    <aside className="sidebar" aria-label="Sidebar" onKeyDown={onKeyDown}>
      <div className="sidebar-top">
        <Logo />
        <button type="button" className="sidebar-search" onClick={openPalette}>
          <Search /> <span>Search</span> <kbd className="if-wide">{shortcutOf("palette")}</kbd>
        </button>
      </div>
      <WorkspaceList />
      <PaneList />
      <div className="sidebar-bottom">
        <Button title={withShortcut("One prompt for several agents", "prompt")} onClick={() => run("prompt")}>
          <MessagesSquare /> Prompt agents
        </Button>
        <IconButton icon={Newspaper} label="Catch up" title="Catch up, and see usage" onClick={openCatchUp} />
        <IconButton
          icon={OctagonPause}
          label="Interrupt every agent"
          title={withShortcut("Interrupt every agent", "interrupt")}
          onClick={() => run("interrupt")}
        />
        <IconButton
          icon={Settings}
          label="Settings"
          title={withShortcut("Settings", "settings")}
          onClick={() => run("settings")}
        />
      </div>
    </aside>
  );
});
