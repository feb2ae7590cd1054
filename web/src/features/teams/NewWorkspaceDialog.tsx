import "./teams.css";
import { useState } from "react";
import { call, callOn } from "../../api/http";
import type { TeamMember } from "../../api/types";
import { closeDialog } from "../../state/dialog";
import { counted, shortPath } from "../../state/format";
import { useAgents, useHome, useMachineChoice, useMachineName } from "../../state/machine";
import { gitOf, goTo, goToPane, useView, waitForView } from "../../state/view";
import { Dialog } from "../../ui/Dialog";
import { DialogForm } from "../../ui/DialogForm";
import { Field } from "../../ui/form";
import { MachineChoice } from "../machines/MachineChoice";
import { FolderField } from "../panes/FolderField";
import { SkipApprovalsSwitch } from "../panes/SkipApprovalsSwitch";
import { WorktreeSwitch } from "../worktrees/WorktreeSwitch";
import { MemberList } from "./MemberList";
import { headcount, SHELL } from "./members";
import { SavedTeams } from "./SavedTeams";

async function openAlone(folder: string, machine: string | null) {
  const { workspace } = await callOn(machine, "workspace new", { workspace: folder });
  await waitForView((view) => view.workspaces.some((one) => one.workspace === workspace && !one.closed));
  goTo({ workspace });
}

function useWorkspaceAt(path: string, machine: string | null) {
  const home = useHome();
  const wanted = shortPath(path.replace(/(?<=.)\/$/, ""), home);
  return useView((view) =>
    view.workspaces.find((one) => one.machine === machine && shortPath(one.folder, home) === wanted),
  );
}

/** The dialog that opens a folder as a workspace and starts a team in it. */
export function NewWorkspaceDialog() {
  const agents = useAgents();
  const [machine, setMachine] = useMachineChoice();
  const [folder, setFolder] = useState("");
  const [members, setMembers] = useState<TeamMember[]>([
    { agent: agents.find(({ installed }) => installed)?.agent ?? SHELL },
  ]);
  const anyAgent = members.some(({ agent }) => agent !== SHELL);

  const typed = folder.trim();
  // Completion reads a relative path from the home folder, so starting must too.
  const path = /^[/~]/.test(typed) ? typed : `~/${typed}`;
  // Until the person chooses, the switches show the modes of a workspace that is there already.
  // A choice holds for this team only.
  const known = useWorkspaceAt(typed && path, machine);
  const [chosen, setChosen] = useState<boolean>();
  const skip = chosen ?? known?.skips_approvals ?? false;
  const isolates = useView((view) => gitOf(view, known?.workspace)?.isolates ?? false);
  const [isolate, setIsolate] = useState<boolean>();

  async function start(filled: (field: string) => string | undefined) {
    if (!typed) throw new Error("Choose a folder for the workspace.");
    if (members.length === 0) return openAlone(path, machine);
    const details = { prompt: filled("task"), skip_approvals: anyAgent ? skip : undefined };
    const isolation = anyAgent && { worktree: isolate, base: filled("base") };
    const { panes } = await call("team start", { members, folder: path, ...details, ...isolation });
    if (panes[0] !== undefined) goToPane({ pane: panes[0] });
  }

  return (
    <Dialog title="New workspace" description="Choose a folder, and who works in it." wide onClose={closeDialog}>
      <DialogForm
        button={members.length === 0 ? "Open folder" : `Start ${counted(headcount(members), "pane")}`}
        onSubmit={start}
      >
        <MachineChoice value={machine} onChange={setMachine} />
        <FolderField key={machine} value={folder} onChange={setFolder} />
        <RecentFolders onChoose={setFolder} />
        <MemberList members={members} onChange={setMembers} />
        <SavedTeams members={members} onLoad={setMembers} />
        {anyAgent && (
          <Field label="First task">
            <textarea name="task" rows={3} placeholder="Optional. Every agent gets it." />
          </Field>
        )}
        {anyAgent && (
          <WorktreeSwitch label="Give each agent its own git worktree" on={isolate ?? isolates} onChange={setIsolate} />
        )}
        {anyAgent && <SkipApprovalsSwitch who="Every agent" on={skip} onChange={setChosen} />}
      </DialogForm>
    </Dialog>
  );
}

const RECENT_SHOWN = 6;

function RecentFolders({ onChoose }: { onChoose: (folder: string) => void }) {
  const on = useMachineName();
  const recent = useView((view) => view.workspaces)
    .filter(({ machine }) => machine === on)
    .toSorted((a, b) => Number(b.closed) - Number(a.closed) || b.opened - a.opened);
  if (recent.length === 0) return null;
  return (
    <div className="chips" role="group" aria-label="Recent folders">
      <span className="muted">Recent</span>
      {recent.slice(0, RECENT_SHOWN).map(({ workspace, name, folder }) => (
        <button key={workspace} type="button" className="chip clip" title={folder} onClick={() => onChoose(folder)}>
          {name}
        </button>
      ))}
    </div>
  );
}
