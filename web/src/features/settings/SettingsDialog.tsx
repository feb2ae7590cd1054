import "./settings.css";
import {
  Bot,
  Braces,
  History,
  Server,
  Link2,
  ShieldCheck,
  SlidersHorizontal,
  Smartphone,
  type LucideIcon,
} from "lucide-react";
import { useState, type ComponentType } from "react";
import { MachineSettings } from "../machines/MachineSettings";
import { TmuxSettings } from "../tmux/TmuxSettings";
import { closeOverlay } from "../../state/overlay";
import { Dialog } from "../../ui/Dialog";
import { arrowKeys } from "../../ui/keyboard";
import { ActivitySettings } from "../approvals/ActivitySettings";
import { AgentSettings } from "../connect/AgentSettings";
import { DeviceSettings } from "../devices/DeviceSettings";
import { GeneralSettings } from "./GeneralSettings";
import { LanguageSettings } from "../lsp/LanguageSettings";
import { PermissionSettings } from "../approvals/PermissionSettings";
import { SettingsProblem } from "./SettingsProblem";

const SECTIONS: [title: string, icon: LucideIcon, content: ComponentType][] = [
  ["General", SlidersHorizontal, GeneralSettings],
  ["Permissions", ShieldCheck, PermissionSettings],
  ["Devices", Smartphone, DeviceSettings],
  ["Machines", Server, MachineSettings],
  ["Activity", History, ActivitySettings],
  ["Agents", Bot, AgentSettings],
  ["Languages", Braces, LanguageSettings],
  ["tmux", Link2, TmuxSettings],
];

export function SettingsDialog() {
  const [shown, setShown] = useState(0);
  const [title, , Content] = SECTIONS[shown] ?? [];
  return (
    <Dialog title="Settings" description="Changes apply at once, and are kept in config.toml." onClose={closeOverlay}>
      <div className="settings">
        <div
          role="tablist"
          aria-label="Sections"
          aria-orientation="vertical"
          onKeyDown={arrowKeys("ArrowUp", "ArrowDown", "[role=tab]")}
        >
          {SECTIONS.map(([title, Icon], index) => (
            <button
              key={title}
              type="button"
              role="tab"
              aria-selected={index === shown}
              tabIndex={index === shown ? 0 : -1}
              onFocus={() => setShown(index)}
              onClick={() => setShown(index)}
            >
              <Icon /> {title}
            </button>
          ))}
        </div>
        <div key={title} role="tabpanel" aria-label={title} tabIndex={0}>
          <SettingsProblem />
          {Content && <Content />}
        </div>
      </div>
    </Dialog>
  );
}
