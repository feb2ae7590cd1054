// Dragging panes, tabs, workspaces and tasks. Browsers hide a drag's data until the drop, so it is kept here.
import { useState, type DragEvent } from "react";
import { create } from "zustand";

interface Dragged {
  kind: "pane" | "tab" | "workspace" | "task";
  id: number;
}

export const useDragged = create<Dragged | null>(() => null);
const setDragged = (dragged: Dragged | null) => useDragged.setState(dragged, true);

/** Props for the element to drag by. */
export function draggable(kind: Dragged["kind"], id: number) {
  return {
    draggable: true,
    onDragStart: ({ dataTransfer }: DragEvent) => {
      dataTransfer.effectAllowed = "move";
      dataTransfer.setData(`application/x-covey-${kind}`, String(id));
      setDragged({ kind, id });
    },
    onDragEnd: () => setDragged(null),
  };
}

/** Props for an element to drop on, with what to do for each kind that it takes. */
export function useDropTarget(takes: Partial<Record<Dragged["kind"], (id: number) => void>>) {
  const [over, setOver] = useState(false);
  function consider(event: DragEvent) {
    const dragged = useDragged.getState();
    if (!dragged || !takes[dragged.kind]) return;
    event.preventDefault();
    setOver(true);
  }
  return {
    "data-drop": over || undefined,
    onDragEnter: consider,
    onDragOver: consider,
    onDragLeave: () => setOver(false),
    onDrop: (event: DragEvent) => {
      const dragged = useDragged.getState();
      event.preventDefault();
      setOver(false);
      setDragged(null);
      if (dragged) takes[dragged.kind]?.(dragged.id);
    },
  };
}
