// Opening the dialogs of this feature, whose code comes when it is first needed.
import { openDialog } from "../../state/dialog";
import { lazyComponent } from "../../ui/lazyComponent";

const FinishDialog = lazyComponent("Finish", async () => (await import("./FinishDialog")).FinishDialog);

export const openFinish = (workspace: number, path: string) => openDialog(FinishDialog, { workspace, path });
