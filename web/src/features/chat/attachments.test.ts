import * as fc from "fast-check";
import { expect, test } from "vitest";
import { joinAttachments, splitAttachments } from "./attachments";

test("splitting undoes joining", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", " ", "\n", "`") });
  const property = fc.property(text, fc.array(fc.stringMatching(/^\/[\w ./]+$/)), (text, files) => {
    expect(splitAttachments(joinAttachments(text, files))).toEqual({ text, files });
  });
  await fc.assert(property);
});

test.each(["Attached: `/a`", "see\nAttached: `/a`\nabove"])("%j has no attachment", (text) => {
  expect(splitAttachments(text)).toEqual({ text, files: [] });
});
