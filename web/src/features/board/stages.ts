// The board's columns, in their order. Each has its own shape, so that colour never carries it alone.
import {
  CircleAlert,
  CircleArrowRight,
  CircleCheck,
  CircleDashed,
  CircleDot,
  Contrast,
  Eye,
  FlaskConical,
  type LucideIcon,
} from "lucide-react";
import type { AttemptView } from "../../api/types";
import type { Status } from "../../state/status";

export type Stage = NonNullable<AttemptView["stage"]> | "backlog" | "done";

interface Look {
  title: string;
  icon: LucideIcon;
  status: Status;
  /** What the column says while it is empty. */
  hint: string;
}

export const STAGES: Record<Stage, Look> = {
  backlog: { title: "Backlog", icon: CircleDashed, status: "idle", hint: "Add a task above, or import a list." },
  working: {
    title: "Working",
    icon: Contrast,
    status: "working",
    hint: "Run gives each task an agent and a worktree.",
  },
  checking: { title: "Checking", icon: FlaskConical, status: "working", hint: "The check runs when a turn ends." },
  review: { title: "Review", icon: Eye, status: "working", hint: "Choose a reviewer in Run for a second opinion." },
  ready: {
    title: "Ready",
    icon: CircleDot,
    status: "done",
    hint: "Work that has passed waits here for you to land it.",
  },
  landing: { title: "Landing", icon: CircleArrowRight, status: "working", hint: "Work on its way to the base." },
  stuck: { title: "Stuck", icon: CircleAlert, status: "failed", hint: "Work that cannot go on without you." },
  done: { title: "Done", icon: CircleCheck, status: "idle", hint: "Landed work keeps its diff and its cost here." },
};

export const STAGE_ORDER = Object.keys(STAGES) as Stage[];
