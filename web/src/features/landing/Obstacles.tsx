import type { Finished } from "../../api/types";
import { Problem } from "../../ui/form";
import { CommandOutput } from "../worktrees/CommandOutput";
import { FailedOutput } from "./CheckOutput";
import { LabelledSwitch } from "./LandingChoices";
import type { Subject } from "./requests";

/** What the dialog shows of a preview, an outcome or an entry that has stopped. */
export type Standing = Pick<
  Finished,
  "into" | "files" | "findings" | "output" | "uncommitted" | "check" | "check_allowed" | "strategy" | "done"
> & { status: string };

export interface Overrides {
  force: boolean;
  allow: string[];
}

interface Props {
  subject: Subject;
  standing: Standing;
  overrides: Overrides;
  onOverride: (overrides: Overrides) => void;
}

/** What stops a finish, with the switch that overrides it if there is one. */
export function Obstacle({ subject, standing, overrides, onOverride }: Props) {
  const { status, files, findings } = standing;
  if (status === "ready") return null;
  if (status === "conflict") {
    return (
      <div role="alert">
        <p className="problem">It conflicts with {standing.into} in these files. Nothing was changed.</p>
        <CommandOutput text={files.join("\n")} />
      </div>
    );
  }
  if (status === "in a turn") {
    return (
      <div className="git-obstacle">
        <Problem text={`An agent is in a turn in ${subject.name}, so its files may be half-written.`} />
        <LabelledSwitch
          label="Finish it anyway"
          on={overrides.force}
          onChange={(force) => onOverride({ ...overrides, force })}
        />
      </div>
    );
  }
  if (findings.length > 0) {
    const others = overrides.allow.filter((file) => !files.includes(file));
    return (
      <div className="git-obstacle">
        <Problem
          text={
            status === "conflict markers"
              ? "It has conflict markers. Resolve them, and finish again."
              : "It has what looks like a secret. Take that out of the files and commits, or have git ignore the file."
          }
        />
        <CommandOutput text={findings.join("\n")} />
        <LabelledSwitch
          label="Merge these files as they are"
          on={files.every((file) => overrides.allow.includes(file))}
          onChange={(on) => onOverride({ ...overrides, allow: on ? [...others, ...files] : others })}
        />
      </div>
    );
  }
  return (
    <>
      <Problem text={withoutCommands(standing.done)} />
      {standing.output && <FailedOutput subject={subject} output={standing.output} />}
    </>
  );
}

/** Returns some sentences without those that advise a command, for which the page has a button. */
export const withoutCommands = (text: string) => text.replace(/ `finish [^`]*`.*$/, "");
