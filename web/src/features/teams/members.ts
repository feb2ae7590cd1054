// Facts about a team's members.
import type { TeamMember } from "../../api/types";

/** What stands for a shell where an agent's id is expected. */
export const SHELL = "shell";
export const MOST_MEMBERS = 50;

export const headcount = (members: TeamMember[]) => members.reduce((sum, { count = 1 }) => sum + count, 0);
