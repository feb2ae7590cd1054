import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { samplePane, sampleTab, sampleWorkspace } from "../testing/samples";
import { placeAfterChange, resolvePlace } from "./place";

/** A layout from its panes, by workspace and tab. Workspace 1 has the tabs 10, 11…, and later ones were opened later. */
function layoutOf(...contents: number[][][]) {
  const workspaces = contents.map((tabs, index) =>
    sampleWorkspace(index + 1, { tabs: tabs.map((panes, tab) => sampleTab((index + 1) * 10 + tab, panes)) }),
  );
  const tabs = workspaces.flatMap(({ tabs }) => tabs);
  return { workspaces, panes: tabs.flatMap(({ tab, panes }) => panes.map((pane) => samplePane(pane, { tab }))) };
}

const layout = layoutOf([[1, 2], [3]], [[4]]);

describe("settle", () => {
  test("starts in the workspace that was opened last", () => {
    expect(resolvePlace(layout, {}, [])).toEqual({ workspace: 2, tab: 20, selected: 4 });
  });

  test("follows a pane to its tab and workspace", () => {
    expect(resolvePlace(layout, { workspace: 2, tab: 20, selected: 3 }, [])).toEqual({
      workspace: 1,
      tab: 11,
      selected: 3,
    });
  });

  test("returns to the tab and pane that were visited last", () => {
    const visited = [
      { tab: 20, selected: 4 },
      { tab: 10, selected: 2 },
      { tab: 11, selected: 3 },
    ];
    expect(resolvePlace(layout, { workspace: 1 }, visited)).toEqual({ workspace: 1, tab: 10, selected: 2 });
  });

  test("stays in the tab when the selected pane has gone", () => {
    expect(resolvePlace(layout, { workspace: 1, tab: 11, selected: 99 }, [])).toEqual({
      workspace: 1,
      tab: 11,
      selected: 3,
    });
  });

  test("finds nothing when every workspace is closed", () => {
    expect(resolvePlace({ workspaces: [sampleWorkspace(1, { closed: true })], panes: [] }, {}, [])).toEqual({});
  });

  test("gives a place that exists, and leaves such a place as it is", async () => {
    const counts = fc.array(fc.array(fc.nat(3), { maxLength: 3 }), { minLength: 1, maxLength: 3 });
    const place = fc.record({ workspace: fc.nat(4), tab: fc.nat(35), selected: fc.nat(12) }, { requiredKeys: [] });
    const property = fc.property(counts, place, fc.array(place), (counts, wanted, visited) => {
      let next = 1;
      const any = layoutOf(...counts.map((tabs) => tabs.map((length) => Array.from({ length }, () => next++))));
      const found = resolvePlace(any, wanted, visited);
      const workspace = any.workspaces.find(({ workspace }) => workspace === found.workspace);
      const tab = workspace?.tabs.find(({ tab }) => tab === found.tab);
      expect(workspace).toBeDefined();
      expect(tab !== undefined).toBe(workspace?.tabs.length !== 0);
      expect(tab?.panes.length ? tab.panes : [undefined]).toContain(found.selected);
      expect(resolvePlace(any, found, [])).toEqual(found);
    });
    await fc.assert(property);
  });
});

describe("follow", () => {
  const here = { workspace: 1, tab: 10, selected: 1 };

  test("keeps the very same place while no workspace opens or closes", () => {
    expect(placeAfterChange(layout, layoutOf([[1]], [[4, 5]]), here)).toBe(here);
  });

  test("goes to a workspace that has just been opened", () => {
    expect(placeAfterChange(layout, layoutOf([[1]], [[4]], []), here)).toEqual({ workspace: 3 });
  });

  test("leaves a workspace that has just been closed, but not one that was closed already", () => {
    const closed = { ...layout, workspaces: layout.workspaces.map((one) => ({ ...one, closed: one.workspace === 1 })) };
    expect(placeAfterChange(layout, closed, here)).toEqual({});
    expect(placeAfterChange(closed, closed, here)).toBe(here);
  });
});
