// Requests to the host over HTTP: tools, uploads and signing in.
import { impliedMachine, machineInView } from "./machine";
import { token } from "./token";
import type { Tools } from "./types";

/** A request that failed. Its message is a sentence fit to show. */
export class ApiError extends Error {
  constructor(
    message: string,
    /** The kind of failure, as in covey/base/errors.py. Branch on this, never on the message. */
    readonly code: string,
  ) {
    super(message);
  }
}

const authHeaders = () => ({ Authorization: `Bearer ${token.get() ?? ""}` });

const NO_ANSWER = "Covey does not answer. Check that it is running.";

async function post<Result>(path: string, body: object, unsent = NO_ANSWER, signal?: AbortSignal) {
  const response = await fetch(path, {
    method: "POST",
    signal,
    headers: authHeaders(),
    body: body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => {
    throw new ApiError(unsent, "no_host");
  });
  if (response.ok) return (await response.json()) as Result;
  const { error, code } = (await response.json().catch(() => ({}))) as { error?: string; code?: string };
  // A proxy's answer has neither field.
  const codeOfStatus = response.status === 401 ? "not_signed_in" : "failed";
  throw new ApiError(error ?? `Covey answered with status ${response.status}.`, code ?? codeOfStatus);
}

/** Calls a tool, or one of its subcommands by its words, as in `call("room post", …)`. */
export function call<Name extends keyof Tools>(name: Name, args: Tools[Name]["args"], signal?: AbortSignal) {
  return callOn(impliedMachine(args), name, args, signal);
}

/** Calls a tool on a machine. Null is this machine, unless an id in the arguments says otherwise. */
export function callOn<Name extends keyof Tools>(
  machine: string | null,
  name: Name,
  args: Tools[Name]["args"],
  signal?: AbortSignal,
) {
  const [tool = name, action] = name.split(" ");
  const body = { ...args, ...(action && { action }), ...(machine && { machine }) };
  return post<Tools[Name]["result"]>(`/api/tools/${tool}`, body, NO_ANSWER, signal);
}

/** Copies a file to the machine in view, and gives the copy's `path`, and as `text` the form to paste. */
export function upload(file: File) {
  const unsent = `${file.name} could not be sent. Check that it is a file, and that Covey is running.`;
  const query = new URLSearchParams({ name: file.name, machine: machineInView() ?? "" });
  return post<{ path: string; text: string }>(`/api/upload?${query}`, file, unsent);
}

/** Fetches the copy at a path that `upload` gave, if the host still keeps it. */
export async function fetchUpload(path: string) {
  const response = await fetch(`/api/upload?${new URLSearchParams({ path })}`, { headers: authHeaders() });
  return response.status === 200 ? response.blob() : undefined;
}

/** Trades a link's one-time code for a token, and keeps the token. */
export async function signIn(code: string) {
  token.set((await post<{ token: string }>("/api/sign-in", { code })).token);
}

export function errorMessage(error: unknown) {
  return error instanceof Error ? error.message : String(error);
}
