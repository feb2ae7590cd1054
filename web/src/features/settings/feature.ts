import { AArrowDown, AArrowUp, Settings, SlidersHorizontal, SunMoon } from "lucide-react";
import type { MaybeAction } from "../../actions/action";
import type { Feature } from "../../app/feature";
import { openDialog } from "../../state/dialog";
import type { View } from "../../state/view";
import { changeSetting, FONT_SIZES } from "./change";
import { GeneralSettings } from "./GeneralSettings";
import { SettingsDialog } from "./SettingsDialog";
import { followTheme } from "./theme";

function settingsActions({ settings }: View): MaybeAction[] {
  const other = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  const size = settings.app.font_size;
  const resize = (by: number) => () => changeSetting("app.font_size", size + by);
  return [
    { id: "settings", title: "Settings…", icon: Settings, run: () => openDialog(SettingsDialog, {}) },
    { id: "theme", title: `Use the ${other} theme`, icon: SunMoon, run: () => changeSetting("app.theme", other) },
    size < FONT_SIZES.max && { id: "larger-text", title: "Larger text", icon: AArrowUp, run: resize(1) },
    size > FONT_SIZES.min && { id: "smaller-text", title: "Smaller text", icon: AArrowDown, run: resize(-1) },
  ];
}

/** The Settings dialog, the theme and the size of text. */
export const settings: Feature = {
  start: followTheme,
  actions: [{ order: 610, heading: "App", list: settingsActions }],
  settingsSections: [{ order: 10, title: "General", icon: SlidersHorizontal, component: GeneralSettings }],
};
