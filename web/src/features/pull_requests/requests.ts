// The calls of `pr` that several views make.
import { ApiError, call } from "../../api/http";
import type { Subject } from "../landing/requests";

/** Returns the arguments that name a worktree. The workspace's id takes the call to its machine. */
export const about = ({ workspace, name }: Subject) => ({ workspace: String(workspace), name });

/** Stops a worktree's push, or dismisses what it or its pull request needs the person for. */
export const cancelPush = (subject: Subject) => call("pr cancel", about(subject));

export const setFixing = (subject: Subject, on: boolean) =>
  call("pr fix", { ...about(subject), state: on ? "on" : "off" });

/** Asks the forge about a workspace's pull requests now. What kept it from answering is thrown. */
export async function refreshPulls(workspace: number) {
  const { pulls, problems } = await call("pr list", { workspace: String(workspace) });
  if (problems.length > 0) throw new Error(problems.join(" "));
  return pulls;
}

/** Whether a call failed because its host, here or on a linked machine, is away. */
export const isHostAway = (error: unknown) =>
  error instanceof ApiError && ["no_host", "link_down"].includes(error.code);
