import { useState } from "react";
import type { EntryView } from "../../api/types";
import { useView } from "../../state/view";
import { Button } from "../../ui/Button";
import { Problem, useRequest } from "../../ui/form";
import { CommandOutput } from "../worktrees/CommandOutput";
import { readLog, type Subject } from "./requests";

// A page lays out this much text at once.
const SHOWN_CHARACTERS = 500_000;

/** The last lines of an entry's check, while that runs. */
export function LiveOutput({ entry }: { entry: EntryView | undefined }) {
  const text = useView((view) => view.check_outputs.find(({ log }) => log === entry?.log)?.text);
  return text ? <CommandOutput text={text} /> : null;
}

/** A whole log, or else its end with the command that prints all of it. */
export function LogOutput({ log, command }: { log: string; command: string }) {
  return (
    <>
      <CommandOutput text={log.slice(-SHOWN_CHARACTERS)} />
      {log.length > SHOWN_CHARACTERS && (
        <small className="muted">
          This is its end. <code>{command}</code> prints all of it.
        </small>
      )}
    </>
  );
}

/** The end of a failed check's output, with a button for all of it. */
export function FailedOutput({ subject, output }: { subject: Subject; output: string }) {
  const [log, setLog] = useState<string>();
  const { busy, problem, send } = useRequest();
  const showLog = () => send(async () => setLog((await readLog(subject)).log));
  return (
    <div className="landing-log">
      {log === undefined ? (
        <CommandOutput text={output} />
      ) : (
        <LogOutput log={log} command={`covey finish ${subject.name} --log`} />
      )}
      {log === undefined && (
        <Button aria-busy={busy} onClick={showLog}>
          Show the whole log
        </Button>
      )}
      <Problem text={problem} />
    </div>
  );
}
