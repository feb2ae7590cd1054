import { Braces } from "lucide-react";
import type { Feature } from "../../app/feature";
import { lazyComponent } from "../../ui/lazyComponent";

const LanguageSettings = lazyComponent(
  "The section",
  async () => (await import("./LanguageSettings")).LanguageSettings,
);

/** Language servers. */
export const lsp: Feature = {
  settingsSections: [{ order: 70, title: "Languages", icon: Braces, component: LanguageSettings }],
};
