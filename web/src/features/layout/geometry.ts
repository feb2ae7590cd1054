// A tab's tree of splits as rectangles, in fractions of the room there is.
import type { Split, TabView } from "../../api/types";

type Node = TabView["layout"];

export const SIDES = ["left", "right", "up", "down"] as const;
export type Side = (typeof SIDES)[number];

export interface Rect {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** The boundary after child `index` of the split that `path` leads to. */
export interface Boundary {
  path: number[];
  index: number;
  split: Split;
  /** The rectangle of the whole split. */
  room: Rect;
  line: Rect;
}

export const WHOLE: Rect = { left: 0, top: 0, width: 1, height: 1 };
const EPSILON = 1e-6;

function slice(room: Rect, { direction }: Split, start: number, share: number): Rect {
  return direction === "right"
    ? { ...room, left: room.left + start * room.width, width: share * room.width }
    : { ...room, top: room.top + start * room.height, height: share * room.height };
}

export function arrange(layout: Node) {
  const rects = new Map<number, Rect>();
  const boundaries: Boundary[] = [];
  function place(node: number | Split, room: Rect, path: number[]) {
    if (typeof node === "number") {
      rects.set(node, room);
      return;
    }
    let start = 0;
    node.children.forEach((child, index) => {
      const share = node.sizes[index] ?? 0;
      if (index > 0) boundaries.push({ path, index: index - 1, split: node, room, line: slice(room, node, start, 0) });
      place(child, slice(room, node, start, share), [...path, index]);
      start += share;
    });
  }
  if (layout !== null) place(layout, WHOLE, []);
  return { rects, boundaries };
}

export function withSizes(node: number | Split, [step, ...rest]: number[], sizes: number[]): number | Split {
  if (typeof node === "number") return node;
  if (step === undefined) return { ...node, sizes };
  const children = node.children.map((child, index) => (index === step ? withSizes(child, rest, sizes) : child));
  return { ...node, children };
}

/** The split's shares after its boundary has moved `by` a share, leaving both neighbours at least `least`. */
export function moveBoundary({ split: { sizes }, index }: Boundary, by: number, least: number) {
  const [before = 0, after = 0] = sizes.slice(index);
  const floor = Math.min(least, before, after);
  const first = Math.min(Math.max(before + by, floor), before + after - floor);
  return sizes.toSpliced(index, 2, first, before + after - first);
}

/** The pane that shares the most of a pane's edge on that side. */
export function neighbour(layout: Node, pane: number, side: Side) {
  const { rects } = arrange(layout);
  const own = rects.get(pane);
  if (!own) return undefined;
  const sideways = side === "left" || side === "right";
  const [along, length] = sideways ? (["left", "width"] as const) : (["top", "height"] as const);
  const [across, breadth] = sideways ? (["top", "height"] as const) : (["left", "width"] as const);
  function shared(mine: Rect, other: Rect) {
    const [first, second] = side === "right" || side === "down" ? [mine, other] : [other, mine];
    if (Math.abs(first[along] + first[length] - second[along]) > EPSILON) return 0;
    const end = Math.min(mine[across] + mine[breadth], other[across] + other[breadth]);
    return end - Math.max(mine[across], other[across]);
  }
  const touching = [...rects].filter(([, rect]) => shared(own, rect) > EPSILON);
  return touching.toSorted(([, a], [, b]) => shared(own, b) - shared(own, a))[0]?.[0];
}

export function styleOf({ left, top, width, height }: Rect) {
  const percent = (fraction: number) => `${fraction * 100}%`;
  return { left: percent(left), top: percent(top), width: percent(width), height: percent(height) };
}
