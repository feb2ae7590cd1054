import { Bot } from "lucide-react";
import type { Feature } from "../../app/feature";
import { lazyComponent } from "../../ui/lazyComponent";

const AgentSettings = lazyComponent("The section", async () => (await import("./AgentSettings")).AgentSettings);

/** Finding agents, and giving them Covey's tools. */
export const connect: Feature = {
  settingsSections: [{ order: 60, title: "Agents", icon: Bot, component: AgentSettings }],
};
