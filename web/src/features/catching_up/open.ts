import { openDialog } from "../../state/dialog";
import { lazyComponent } from "../../ui/lazyComponent";

const CatchUpDialog = lazyComponent("The dialog", async () => (await import("./CatchUpDialog")).CatchUpDialog);

export const openCatchUp = () => openDialog(CatchUpDialog, {});
