import { Bell, CircleX, ClockAlert, Hourglass, Mail } from "lucide-react";
import { call } from "../../api/http";
import type { NeedView } from "../../api/types";
import { closeDialog } from "../../state/dialog";
import { attempt, toast } from "../../state/notices";
import { goToPane, useView } from "../../state/view";
import { Age } from "../../ui/Age";
import { showRoom } from "../rooms/actions";

function open({ id, title, detail, pane, turn, room, can_dismiss }: NeedView) {
  closeDialog();
  const itsPane = useView.getState().panes.find((one) => one.pane === pane);
  if (room) showRoom(room);
  else if (itsPane) goToPane(itsPane);
  // A failure that stands is retried or dismissed in its pane.
  if (can_dismiss && itsPane?.failure?.turn !== turn) {
    toast({ key: id, tone: "news", title, text: detail }, null);
    attempt(call("needs", { dismiss: [id] }));
  } else if (!itsPane && !room) {
    toast({ key: id, tone: "news", title, text: detail });
  }
}

function Mark({ kind }: Pick<NeedView, "kind">) {
  if (kind === "mail") return <Mail aria-hidden />;
  if (kind === "notice") return <Bell aria-hidden />;
  if (kind === "limit") return <Hourglass aria-hidden data-status="blocked" />;
  const Shape = kind === "expired" ? ClockAlert : CircleX;
  return <Shape aria-hidden data-status="failed" />;
}

/** The sidebar's rows for mail, notices, usage limits, and turns that failed or expired. */
export function NeedRows({ needs }: { needs: NeedView[] }) {
  return needs.map((need) => (
    <li key={need.id}>
      <button type="button" className="sidebar-row pane-row" title={need.detail} onClick={() => open(need)}>
        <Mark kind={need.kind} />
        <span className="pane-row-line">
          <span className="pane-row-name clip">{need.title}</span>
          <span className="pane-row-place" />
          <Age since={need.since} />
        </span>
        <small className="pane-row-detail clip">
          {need.kind} · {need.detail}
        </small>
      </button>
    </li>
  ));
}
