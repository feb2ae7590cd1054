import { Crown, Ellipsis, LockOpen, Unplug, User, UserPlus } from "lucide-react";
import type { MouseEvent } from "react";
import { available } from "../../actions/action";
import type { MemberView, RoomView } from "../../api/types";
import { uncoverPanes } from "../../state/panels";
import { statusWord } from "../../state/status";
import { agentName, goToPane, paneById, useView, workspaceById } from "../../state/view";
import { Button, IconButton } from "../../ui/Button";
import { arrowKeys } from "../../ui/keyboard";
import { openMenu } from "../../ui/Menu";
import { PaneMark } from "../../ui/StatusLabel";
import { addressOf, coordinatorAction, membershipActions, openMembersDialog } from "./actions";
import { Claims, ClaimsFromOutside, release } from "./Claims";
import { HeldMail } from "./strips";

/** The list of a room's members, with their state, held mail and claims. */
export function Members({ room }: { room: RoomView }) {
  const add = () => openMembersDialog(room.name);
  return (
    <div className="room-list" onKeyDown={arrowKeys("ArrowUp", "ArrowDown", ".room-row-main, [data-keyboard]")}>
      <div className="room-list-top">
        <Button data-keyboard onClick={add}>
          <UserPlus /> Add members
        </Button>
      </div>
      {room.members.length === 0 && (
        <p className="room-empty">Nobody is here. Panes that you add can write to each other and share tasks.</p>
      )}
      <ul aria-label="Members">
        {room.members.map((member) => (
          <MemberRow key={addressOf(member)} member={member} room={room.name} />
        ))}
      </ul>
      <ClaimsFromOutside />
    </div>
  );
}

function MemberRow({ member, room }: { member: MemberView; room: string }) {
  const { handle, connected, coordinator, unread, claims } = member;
  const pane = useView((view) => paneById(view, member.pane));
  const agent = useView((view) => agentName(view, pane?.agent ?? null));
  const home = useView((view) => workspaceById(view, pane?.workspace));
  const away = useView((view) => home?.workspace !== view.workspace);

  const showMenu = (event: MouseEvent) =>
    openMenu(event, handle, [
      available(
        coordinatorAction(member, room),
        claims.length > 0 && { title: "Release its claims", icon: LockOpen, run: () => release(member) },
      ),
      membershipActions(member, room),
    ]);
  function visit(event: MouseEvent) {
    if (pane) {
      uncoverPanes();
      goToPane(pane);
    } else showMenu(event);
  }
  const state = pane ? statusWord(pane) : "connected";
  const mark = pane ? <PaneMark pane={pane} /> : <User />;
  return (
    <li aria-label={handle}>
      <div className="room-row" onContextMenu={showMenu}>
        <button type="button" className="room-row-main" onClick={visit}>
          {connected ? mark : <Unplug />}
          <b className="clip">{handle}</b>
          {coordinator && <Crown role="img" aria-label="Coordinator" />}
          <small className="clip muted">{[agent, away && home?.name].filter(Boolean).join(" · ")}</small>
          {unread > 0 && (
            <span className="badge" title="Mail that it has not read">
              {unread} <span className="unseen">unread</span>
            </span>
          )}
          <span className="room-row-end muted">
            {connected ? [state, pane?.reason].filter(Boolean).join(": ") : "disconnected"}
          </span>
        </button>
        <IconButton icon={Ellipsis} label={`Actions for ${handle}`} aria-haspopup="menu" onClick={showMenu} />
      </div>
      {pane && <HeldMail pane={pane} />}
      <Claims holder={member} paths={claims} />
    </li>
  );
}
