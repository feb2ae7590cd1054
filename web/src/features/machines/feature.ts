import { Server } from "lucide-react";
import type { Feature } from "../../app/feature";
import { followMachine } from "../../state/machine";
import { MachineSettings } from "./MachineSettings";

/** Links to other machines. */
export const machines: Feature = {
  start: followMachine,
  settingsSections: [{ order: 40, title: "Machines", icon: Server, component: MachineSettings }],
};
