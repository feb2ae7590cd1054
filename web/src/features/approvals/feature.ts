import { History, ShieldCheck, ShieldQuestion } from "lucide-react";
import type { MaybeAction } from "../../actions/action";
import type { Feature } from "../../app/feature";
import type { View } from "../../state/view";
import { lazyComponent } from "../../ui/lazyComponent";
import { focusCard } from "./keys";

const PermissionSettings = lazyComponent(
  "The section",
  async () => (await import("./PermissionSettings")).PermissionSettings,
);
const ActivitySettings = lazyComponent(
  "The section",
  async () => (await import("./ActivitySettings")).ActivitySettings,
);

const cardAction = ({ approvals }: View): MaybeAction[] => [
  approvals.length > 0 && { id: "approval", title: "Go to the waiting request", icon: ShieldQuestion, run: focusCard },
];

/** Cards that ask the person, the policy behind them, and the record of requests. */
export const approvals: Feature = {
  actions: [{ order: 110, heading: "Agents", list: cardAction }],
  settingsSections: [
    { order: 20, title: "Permissions", icon: ShieldCheck, component: PermissionSettings },
    { order: 50, title: "Activity", icon: History, component: ActivitySettings },
  ],
};
