import "./settings.css";
import { useState } from "react";
import { declared } from "../../app/feature";
import { closeDialog } from "../../state/dialog";
import { Dialog } from "../../ui/Dialog";
import { arrowKeys } from "../../ui/keyboard";
import { SettingsProblem } from "./SettingsProblem";

/** The Settings dialog, with a tab for each section that a feature declares. */
export function SettingsDialog() {
  const [shown, setShown] = useState(0);
  const sections = declared("settingsSections");
  const { title, component: Content } = sections[shown] ?? {};
  return (
    <Dialog title="Settings" description="Changes apply at once, and are kept in config.toml." onClose={closeDialog}>
      <div className="settings">
        <div
          role="tablist"
          aria-label="Sections"
          aria-orientation="vertical"
          onKeyDown={arrowKeys("ArrowUp", "ArrowDown", "[role=tab]")}
        >
          {sections.map(({ title, icon: Icon }, index) => (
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
