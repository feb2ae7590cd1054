import { Users, X } from "lucide-react";
import { useState, type KeyboardEvent } from "react";
import { call } from "../../api/http";
import type { TeamMember } from "../../api/types";
import { useView } from "../../state/view";
import { Button, IconButton } from "../../ui/Button";
import { literalInput, Problem, useRequest } from "../../ui/form";
import { belongsToIme } from "../../ui/platform";

/** The buttons that load a saved team into the dialog, and the field that saves the one in it. */
export function SavedTeams({ members, onLoad }: { members: TeamMember[]; onLoad: (members: TeamMember[]) => void }) {
  const teams = useView((view) => view.teams);
  const [name, setName] = useState("");
  const { problem, send } = useRequest();
  const ready = name.trim() !== "" && members.length > 0;
  const save = () => send(() => call("team save", { name, members }).then(() => setName("")));

  function saveOnEnter(event: KeyboardEvent) {
    if (event.key !== "Enter" || belongsToIme(event.nativeEvent)) return;
    event.preventDefault();
    if (ready) save();
  }

  return (
    <div className="field" role="group" aria-label="Saved teams">
      <span>Saved teams</span>
      <div className="chips">
        {Object.entries(teams).map(([team, saved]) => (
          <span key={team} className="chip saved-team">
            <button type="button" onClick={() => onLoad(saved)}>
              <Users /> <span className="clip">{team}</span>
            </button>
            <IconButton
              icon={X}
              label={`Forget ${team}`}
              onClick={() => send(() => call("team remove", { name: team }))}
            />
          </span>
        ))}
        <span className="team-name">
          <input
            aria-label="Team name"
            placeholder="Name this team"
            value={name}
            onChange={(event) => setName(event.target.value)}
            onKeyDown={saveOnEnter}
            {...literalInput}
          />
          <Button disabled={!ready} onClick={save}>
            Save team
          </Button>
        </span>
      </div>
      <Problem text={problem} />
    </div>
  );
}
