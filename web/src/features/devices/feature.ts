import { Smartphone } from "lucide-react";
import type { Feature } from "../../app/feature";
import { DeviceSettings } from "./DeviceSettings";

export const devices: Feature = {
  settingsSections: [{ order: 30, title: "Devices", icon: Smartphone, component: DeviceSettings }],
};
