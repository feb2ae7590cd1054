import { attempt } from "../../state/notices";
import { useDragged, useDropTarget } from "./dragging";
import { SIDES, type Side } from "./geometry";
import { movePane } from "./moving";

/** The targets over a pane while another is dragged: an edge splits it, and the middle changes places with it. */
export function DropZones({ pane }: { pane: number }) {
  const wanted = useDragged((dragged) => dragged?.kind === "pane" && dragged.id !== pane);
  if (!wanted) return null;
  return (
    <div className="drop-zones">
      {[...SIDES, undefined].map((side) => (
        <Zone key={side ?? "middle"} beside={String(pane)} side={side} />
      ))}
    </div>
  );
}

function Zone({ beside, side }: { beside: string; side?: Side }) {
  const target = useDropTarget({ pane: (id) => attempt(movePane(id, { beside, split: side, swap: !side })) });
  return <div data-side={side ?? "middle"} {...target} />;
}
