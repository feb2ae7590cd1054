import type { ConflictView } from "../../api/types";

/** Returns the words that follow the names of a conflict's files. */
export const conflictCaveat = ({ undecided }: ConflictView) => (undecided ? ", unless a merge driver settles it" : "");

/** The id of the side panel that shows changes, worktrees and conflicts. */
export const GIT_PANEL = "git";
