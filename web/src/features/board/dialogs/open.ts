// Opening the board's dialogs, whose code comes when it is first needed.
import { openDialog } from "../../../state/dialog";
import { lazyComponent } from "../../../ui/lazyComponent";

const TaskDialog = lazyComponent("The dialog", async () => (await import("./TaskDialog")).TaskDialog);
const ImportDialog = lazyComponent("The dialog", async () => (await import("./ImportDialog")).ImportDialog);
const RunDialog = lazyComponent("The dialog", async () => (await import("./RunDialog")).RunDialog);
const RaceDialog = lazyComponent("The dialog", async () => (await import("./RaceDialog")).RaceDialog);

export const openNewTask = (room: string, after?: number) => openDialog(TaskDialog, { room, after });
export const openEdit = (room: string, task: number) => openDialog(TaskDialog, { room, task });
export const openImport = (room: string) => openDialog(ImportDialog, { room });
export const openRun = (room: string, task?: number) => openDialog(RunDialog, { room, task });
export const openRace = (room: string, task?: number) => openDialog(RaceDialog, { room, task });
