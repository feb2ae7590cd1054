import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { Split } from "../../api/types";
import { arrange, moveBoundary, neighbour, WHOLE, withSizes, type Rect } from "./geometry";

// 1 | 2
//   | -
//   | 3
const column: Split = { direction: "down", children: [2, 3], sizes: [0.25, 0.75] };
const layout: Split = { direction: "right", children: [1, column], sizes: [0.5, 0.5] };

const sum = (numbers: number[]) => numbers.reduce((total, one) => total + one, 0);

function splitsOf(depth: number): fc.Arbitrary<Split> {
  const child = depth === 0 ? fc.constant(0) : fc.oneof(fc.constant(0), splitsOf(depth - 1));
  const parts = fc.array(fc.tuple(child, fc.integer({ min: 1, max: 9 })), { minLength: 2, maxLength: 3 });
  return fc.tuple(fc.constantFrom("right", "down"), parts).map(([direction, parts]) => {
    const total = sum(parts.map(([, weight]) => weight));
    return { direction, children: parts.map(([child]) => child), sizes: parts.map(([, weight]) => weight / total) };
  });
}

const layouts = splitsOf(2).map((split) => {
  let count = 0;
  const numbered = (node: number | Split): number | Split =>
    typeof node === "number" ? ++count : { ...node, children: node.children.map(numbered) };
  return numbered(split);
});

function overlap(a: Rect, b: Rect) {
  const width = Math.min(a.left + a.width, b.left + b.width) - Math.max(a.left, b.left);
  const height = Math.min(a.top + a.height, b.top + b.height) - Math.max(a.top, b.top);
  return Math.max(0, width) * Math.max(0, height);
}

test("a nested split divides its parent's share", () => {
  const { rects, boundaries } = arrange(layout);
  expect(rects.get(3)).toEqual({ left: 0.5, top: 0.25, width: 0.5, height: 0.75 });
  expect(boundaries.map(({ path, line }) => [path, line])).toEqual([
    [[], { left: 0.5, top: 0, width: 0, height: 1 }],
    [[1], { left: 0.5, top: 0.25, width: 0.5, height: 0 }],
  ]);
});

test("a lone pane fills the tab, and an empty tab has no rectangles", () => {
  expect([...arrange(7).rects]).toEqual([[7, WHOLE]]);
  expect(arrange(null).rects.size).toBe(0);
});

test("panes tile the tab, with one boundary fewer than panes", async () => {
  const property = fc.property(layouts, (layout) => {
    const { rects, boundaries } = arrange(layout);
    const all = [...rects.values()];
    expect(sum(all.map((rect) => overlap(rect, WHOLE)))).toBeCloseTo(1);
    expect(sum(all.flatMap((a, index) => all.slice(0, index).map((b) => overlap(a, b))))).toBeCloseTo(0);
    expect(boundaries).toHaveLength(all.length - 1);
  });
  await fc.assert(property);
});

test("the neighbour is the pane that shares most of the edge", () => {
  expect(neighbour(layout, 1, "right")).toBe(3);
  expect(neighbour(layout, 2, "left")).toBe(1);
  expect(neighbour(layout, 3, "up")).toBe(2);
  expect(neighbour(layout, 1, "down")).toBeUndefined();
  expect(neighbour(layout, 9, "left")).toBeUndefined();
});

test("a pane has a left neighbour unless it is at the left edge", async () => {
  const property = fc.property(layouts, (layout) =>
    [...arrange(layout).rects].every(([pane, { left }]) => (neighbour(layout, pane, "left") === undefined) === !left),
  );
  await fc.assert(property);
});

test("a moved boundary changes only the shares beside it, and squeezes neither below the least", async () => {
  const property = fc.property(layouts, fc.double({ min: -2, max: 2, noNaN: true }), (layout, by) => {
    const [boundary] = arrange(layout).boundaries;
    if (!boundary) throw new Error("A split has a boundary.");
    const before = boundary.split.sizes;
    const after = moveBoundary(boundary, by, 0.1);
    expect(sum(after)).toBeCloseTo(1);
    expect(after.toSpliced(boundary.index, 2)).toEqual(before.toSpliced(boundary.index, 2));
    expect(Math.min(...after)).toBeGreaterThan(Math.min(0.1, ...before) - 1e-9);
  });
  await fc.assert(property);
});

test("new sizes go to the split at the path", () => {
  expect(withSizes(layout, [1], [0.5, 0.5])).toEqual({ ...layout, children: [1, { ...column, sizes: [0.5, 0.5] }] });
});
