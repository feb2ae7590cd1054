import * as fc from "fast-check";
import { expect, test } from "vitest";
import { decodeFrame, encodeInput } from "./frames";

const decode = (...bytes: number[]) => decodeFrame(Uint8Array.from(bytes).buffer);

test("an output frame has a pane and bytes", () => {
  expect(decode(0, 0, 0, 1, 2, 65)).toEqual({ pane: 258, bytes: Uint8Array.of(65) });
});

test("a screen frame has a size too", () => {
  expect(decode(1, 0, 0, 0, 7, 1, 44, 0, 24)).toEqual({
    pane: 7,
    screen: { cols: 300, rows: 24 },
    bytes: Uint8Array.of(),
  });
});

test("input is laid out as output is, without the kind", async () => {
  const property = fc.property(fc.nat(2 ** 32 - 1), fc.uint8Array(), (pane, bytes) => {
    expect(decode(0, ...encodeInput(pane, bytes))).toEqual({ pane, bytes });
  });
  await fc.assert(property);
});
