// Changing one of the host's settings.
import { call } from "../../api/http";
import type { Appearance, Notifications } from "../../api/types";
import { attempt } from "../../state/notices";

export const FONT_SIZES = { min: 8, max: 32 };

type Key =
  | `app.${keyof Appearance}`
  | `notifications.${keyof Notifications}`
  | "rooms.join"
  | "checkpoints.enabled"
  | "sleep.enabled"
  | "agent_cards"
  | "gate"
  | "resume_after_limit"
  | "worktree_folder"
  | "install_language_servers";

export function changeSetting(key: Key, value: string | number | boolean) {
  attempt(call("settings", { key, value: String(value) }));
}
