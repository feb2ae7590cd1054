import { expect, test } from "vitest";
import { serialQueue } from "./serialQueue";

test("a step starts only when the one before has ended, even in failure", async () => {
  const inOrder = serialQueue();
  const events: string[] = [];
  const first = inOrder(async () => {
    await new Promise((resolve) => setTimeout(resolve));
    events.push("first");
    throw new Error("refused");
  });
  const second = inOrder(() => Promise.resolve(events.push("second")));
  await expect(first).rejects.toThrow("refused");
  await second;
  expect(events).toEqual(["first", "second"]);
});
