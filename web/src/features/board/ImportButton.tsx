import { Import } from "lucide-react";
import { useView } from "../../state/view";
import { IconButton } from "../../ui/Button";
import { openImport } from "./dialogs/open";

/** The button that adds tasks from a list or from issues. A paired device has no right to that. */
export function ImportButton({ room }: { room: string }) {
  const onDevice = useView((view) => !!view.device);
  return !onDevice && <IconButton icon={Import} label="Import tasks…" onClick={() => openImport(room)} />;
}
