import type { ConflictView } from "../../api/types";

/** What follows the names of a conflict's files. */
export const proviso = ({ undecided }: ConflictView) => (undecided ? ", unless a merge driver settles it" : "");

/** The id of the side panel that shows changes, worktrees and conflicts. */
export const GIT_PANEL = "git";
