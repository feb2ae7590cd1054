import { openDialog } from "../../state/dialog";
import { lazyComponent } from "../../ui/lazyComponent";

const UsageDialog = lazyComponent("The dialog", async () => (await import("./UsageDialog")).UsageDialog);

export const openUsage = () => openDialog(UsageDialog, {});
