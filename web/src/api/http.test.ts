import { afterEach, expect, test, vi } from "vitest";
import { call, callOn } from "./http";
import { setMachineInView } from "./machine";

/** Makes the host give one response, and returns the requests that it gets. */
function answerWith(response: Response | Error) {
  const requests: [path: string, body: unknown][] = [];
  vi.stubGlobal("localStorage", { getItem: () => "token" });
  vi.stubGlobal("fetch", (path: string, { body }: { body: string }) => {
    requests.push([path, JSON.parse(body)]);
    return response instanceof Error ? Promise.reject(response) : Promise.resolve(response.clone());
  });
  return requests;
}

afterEach(() => {
  vi.unstubAllGlobals();
  setMachineInView(() => null);
});

test("a subcommand goes to its tool, with the action in the body", async () => {
  const requests = answerWith(Response.json({}));
  await callOn("box", "room list", {});
  expect(requests).toEqual([["/api/tools/room", { action: "list", machine: "box" }]]);
});

test("a call with a path goes to the machine in view, unless an id says where it is", async () => {
  const requests = answerWith(Response.json({}));
  setMachineInView(() => "box");
  await call("new", { cwd: "/p", tab: undefined });
  await call("new", { cwd: "/p", tab: "3" });
  expect(requests.map(([, body]) => body)).toEqual([
    { cwd: "/p", machine: "box" },
    { cwd: "/p", tab: "3" },
  ]);
});

test.each([
  ["busy", Response.json({ error: "Later.", code: "busy" }, { status: 409 }), "Later."],
  ["not_signed_in", new Response("<html>", { status: 401 }), "Covey answered with status 401."],
  ["failed", new Response("<html>", { status: 502 }), "Covey answered with status 502."],
  ["no_host", new TypeError("Failed to fetch"), "Covey does not answer. Check that it is running."],
])("a failure can have the code %s", async (code, response, message) => {
  answerWith(response);
  await expect(call("status", {})).rejects.toMatchObject({ code, message });
});
