import { Smartphone } from "lucide-react";
import type { Feature } from "../../app/feature";
import { DeviceSettings } from "./DeviceSettings";

/** Paired devices. Their own page is `DeviceApp`, which takes the place of the workbench. */
export const devices: Feature = {
  settingsSections: [{ order: 30, title: "Devices", icon: Smartphone, component: DeviceSettings }],
};
