import { Link2 } from "lucide-react";
import type { Feature } from "../../app/feature";
import { TmuxSettings } from "./TmuxSettings";

/** Linked tmux servers. */
export const tmux: Feature = {
  settingsSections: [{ order: 80, title: "tmux", icon: Link2, component: TmuxSettings }],
};
