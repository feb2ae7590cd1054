// A page can stay open across an upgrade, and would then run old code against the new host.
import { toast } from "./notices";
import { useSession } from "./session";

const scriptOf = (page: Document) => page.querySelector("script")?.getAttribute("src");

/** Offers a reload if the host now serves another app. The script's name has a hash of the whole app. */
async function checkForUpgrade() {
  const served = scriptOf(new DOMParser().parseFromString(await (await fetch("/")).text(), "text/html"));
  if (!served || served === scriptOf(document)) return;
  const buttons = [{ label: "Reload", run: () => location.reload() }];
  toast({ key: "upgrade", tone: "news", text: "Covey was updated, and this page is from before that.", buttons }, null);
}

export function followUpgrades() {
  useSession.subscribe(({ phase }, before) => {
    // If the host has gone again, its return brings another look.
    if (phase === "open" && before.phase !== "connecting") checkForUpgrade().catch(() => undefined);
  });
}
