import { Globe } from "lucide-react";
import type { PaneView } from "../../../api/types";
import { Empty } from "../../../ui/Empty";

/**
 * The note that stands in for another machine's preview. Loaded here, its address would reach this machine's own ports
 * and network, at the other machine's choice.
 */
export function RemotePreview({ pane: { target, machine } }: { pane: PaneView }) {
  return (
    <Empty icon={<Globe />} title={`A preview on ${machine ?? ""}`}>
      <p>
        It shows <code>{target}</code> there. To see it here, forward its port with <code>ssh -L</code>, and open that
        in a workspace on this machine.
      </p>
    </Empty>
  );
}
