import { useId, useState } from "react";
import { call } from "../../api/http";
import type { NewArgs } from "../../api/types";
import { closeDialog } from "../../state/dialog";
import { useAgents } from "../../state/machine";
import { showProblem } from "../../state/notices";
import { currentPane, currentWorkspace, gitOf, goToPane, useView } from "../../state/view";
import { Dialog } from "../../ui/Dialog";
import { DialogForm } from "../../ui/DialogForm";
import { Choice, Choices, Field, literalInput } from "../../ui/form";
import { InstallHints } from "../connect/InstallHints";
import { SHELL } from "../teams/members";
import { WorktreeSwitch } from "../worktrees/WorktreeSwitch";
import { FolderField } from "./FolderField";
import { SkipApprovalsSwitch } from "./SkipApprovalsSwitch";

// No agent has a space in its id.
const SSH = "plain ssh";

/** Where the new pane goes. It is fixed when the dialog opens, since a page command can change the view behind it. */
type NewPlace = Pick<NewArgs, "workspace" | "tab" | "beside" | "split" | "worktree"> & { cwd: string };

/** The dialog that starts an agent, a shell or an SSH session in a new pane. */
export function NewPaneDialog({ place }: { place: NewPlace }) {
  const agents = useAgents().filter(({ installed }) => installed);
  const [program, setProgram] = useState(() => {
    const installed = agents.map(({ agent }) => agent);
    const familiar = currentPane(useView.getState())?.agent;
    return installed.find((agent) => agent === familiar) ?? installed[0] ?? SHELL;
  });
  const [skip, setSkip] = useState(() => currentWorkspace(useView.getState())?.skips_approvals ?? false);
  const git = useView((view) => gitOf(view, view.workspace));
  const [own, setOwn] = useState(place.worktree ?? git?.isolates ?? false);
  const isAgent = program !== SHELL && program !== SSH;
  const [existing, setExisting] = useState("");
  const worktrees = git?.places.flatMap(({ worktree }) => (worktree ? [worktree.name] : [])) ?? [];
  const joined = program !== SSH && worktrees.includes(existing) ? existing : undefined;
  const isolated = own && isAgent && !joined;
  const models = agents.find(({ agent }) => agent === program)?.models ?? [];
  const modelList = useId();
  // Beside an agent in a worktree, a new one still branches from the workspace's folder.
  const inWorktree = git?.places.some(({ worktree, path }) => worktree && `${place.cwd}/`.startsWith(`${path}/`));
  const folder = useView((view) => (isolated && inWorktree && currentWorkspace(view)?.folder) || place.cwd);
  const [typed, setCwd] = useState<string>();
  const cwd = typed ?? folder;

  async function start(filled: (field: string) => string | undefined) {
    if (program === SSH) {
      const { workspace, tab, beside, split } = place;
      goToPane(
        await call("ssh", { workspace, tab, beside, split, target: filled("target") ?? "", name: filled("name") }),
      );
      return;
    }
    const agent = program === SHELL ? undefined : program;
    const details = { agent, model: filled("model"), name: filled("name"), prompt: filled("prompt") };
    const where = joined ? { in_worktree: joined, cwd: undefined } : { cwd: cwd.trim() || folder };
    const how = { worktree: isolated, base: filled("base"), skip_approvals: agent === undefined ? undefined : skip };
    const opened = await call("new", { ...place, ...where, ...details, ...how });
    goToPane(opened);
    if (opened.trouble) showProblem(`${opened.worktree ?? ""} is not ready. ${opened.trouble}`);
  }

  return (
    <Dialog title="New pane" description="Start an agent or a shell." onClose={closeDialog}>
      <DialogForm button="Start" onSubmit={start}>
        <Choices label="Program" value={program} onChange={setProgram}>
          <Choice value={SHELL} label="Shell" />
          {agents.map(({ agent, name }) => (
            <Choice key={agent} value={agent} label={name} />
          ))}
          <Choice value={SSH} label="SSH" />
        </Choices>
        <InstallHints />
        {program === SSH ? (
          <Field label="SSH target">
            <input name="target" placeholder="me@box.example" required {...literalInput} />
          </Field>
        ) : (
          !joined && <FolderField value={cwd} onChange={setCwd} />
        )}
        {program !== SSH && worktrees.length > 0 && (
          <Field label="Existing worktree">
            <select value={joined ?? ""} onChange={({ target }) => setExisting(target.value)}>
              <option value="">None</option>
              {worktrees.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </Field>
        )}
        <Field label="Name">
          <input name="name" placeholder="Optional" {...literalInput} />
        </Field>
        {isAgent && (
          <Field label="Model" key={program}>
            <input name="model" list={modelList} placeholder="The agent's default" {...literalInput} />
            <datalist id={modelList}>
              {models.map((model) => (
                <option key={model} value={model} />
              ))}
            </datalist>
          </Field>
        )}
        {isAgent && (
          <Field label="First prompt">
            <textarea name="prompt" rows={4} placeholder="Optional" />
          </Field>
        )}
        {isAgent && !joined && <WorktreeSwitch label="Own worktree" on={own} onChange={setOwn} />}
        {isAgent && <SkipApprovalsSwitch who="It" on={skip} onChange={setSkip} />}
      </DialogForm>
    </Dialog>
  );
}
