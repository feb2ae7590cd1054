import { expect, test } from "vitest";
import { IDS_PER_MACHINE } from "../../api/machine";
import type { PullView } from "../../api/types";
import { pullAt } from "./lookup";

test("a pull request is found from any workspace of its machine, and from no other machine", () => {
  const here = { workspace: 1, path: "/trees/one", number: 7 } as PullView;
  const linked = { ...here, workspace: IDS_PER_MACHINE + 1, number: 8 };
  const view = { pulls: [here, linked] };
  expect(pullAt(view, 2, "/trees/one")).toBe(here);
  expect(pullAt(view, IDS_PER_MACHINE + 2, "/trees/one")).toBe(linked);
  expect(pullAt(view, 2 * IDS_PER_MACHINE + 1, "/trees/one")).toBeUndefined();
});
