import { useRef, type KeyboardEvent, type PointerEvent } from "react";
import { moveBoundary, styleOf, type Boundary } from "./geometry";

const SMALLEST_PX = 90;
const KEY_STEP = 0.03;
const KEYS = { right: ["ArrowLeft", "ArrowRight"], down: ["ArrowUp", "ArrowDown"] };

interface Props {
  boundary: Boundary;
  /** Takes the split's new shares. `final` is false while a drag goes on. */
  onResize: (sizes: number[], final: boolean) => void;
}

/** The gap between two panes. Drag it, use the arrow keys, or double-click to even out its split. */
export function Divider({ boundary, onResize }: Props) {
  const { split, room, index } = boundary;
  const sideways = split.direction === "right";
  const drag = useRef<{ from: number; boundary: Boundary }>(null);
  const position = (event: PointerEvent) => (sideways ? event.clientX : event.clientY);

  function pixels({ parentElement: grid }: HTMLElement) {
    return (sideways ? room.width * (grid?.clientWidth ?? 0) : room.height * (grid?.clientHeight ?? 0)) || 1;
  }

  function start(event: PointerEvent<HTMLElement>) {
    if (event.button !== 0) return;
    event.preventDefault(); // The keyboard stays in its pane.
    event.currentTarget.setPointerCapture(event.pointerId);
    drag.current = { from: position(event), boundary };
  }

  function move(event: PointerEvent<HTMLElement>, final: boolean) {
    if (!drag.current) return;
    const length = pixels(event.currentTarget);
    const sizes = moveBoundary(
      drag.current.boundary,
      (position(event) - drag.current.from) / length,
      SMALLEST_PX / length,
    );
    const untouched = drag.current.boundary === boundary && position(event) === drag.current.from;
    if (final) drag.current = null;
    if (!untouched) onResize(sizes, final);
  }

  function press(event: KeyboardEvent<HTMLElement>) {
    const way = KEYS[split.direction].indexOf(event.key);
    if (way < 0) return;
    event.preventDefault();
    onResize(moveBoundary(boundary, way ? KEY_STEP : -KEY_STEP, SMALLEST_PX / pixels(event.currentTarget)), true);
  }

  const evenly = split.sizes.map(() => 1 / split.sizes.length);
  return (
    <div
      className="divider"
      style={styleOf(boundary.line)}
      role="separator"
      tabIndex={0}
      aria-label={sideways ? "Resize columns" : "Resize rows"}
      aria-orientation={sideways ? "vertical" : "horizontal"}
      aria-valuenow={Math.round(100 * split.sizes.slice(0, index + 1).reduce((sum, share) => sum + share))}
      onPointerDown={start}
      onPointerMove={(event) => move(event, false)}
      onPointerUp={(event) => move(event, true)}
      onLostPointerCapture={() => (drag.current = null)}
      onDoubleClick={() => onResize(evenly, true)}
      onKeyDown={press}
    />
  );
}
