import { expect, test } from "vitest";
import type { Preview } from "../../api/types";
import { openingArguments, routeArguments, updatingArguments } from "./edits";

const preview = { title: "Add one", body: "## Why", draft: true } as Preview;
const given = (args: object) => Object.fromEntries(Object.entries(args).filter(([, value]) => value || value === ""));

test("a new pull request gets the text that was shown, and a body can be emptied", () => {
  expect(given(openingArguments({}, preview))).toEqual({ title: "Add one", body: "## Why" });
  expect(given(openingArguments({ title: " ", body: "", check: "" }, preview))).toEqual({
    title: "Add one",
    body: "",
    no_check: true,
  });
});

test("an existing pull request is sent only what was changed", () => {
  expect(given(updatingArguments({}, preview, false))).toEqual({});
  expect(given(updatingArguments({ title: "Add one ", body: " ", isDraft: true, fix: true }, preview, true))).toEqual(
    {},
  );
  expect(given(updatingArguments({ title: "Two", body: "New", isDraft: false, fix: true }, preview, false))).toEqual({
    title: "Two",
    body: "New",
    ready: true,
    fix: true,
  });
});

test("an emptied branch or base is left to the host", () => {
  expect(given(routeArguments({ base: " dev ", branch: "" }))).toEqual({ base: "dev" });
});
