// Lines that say what is going on with a pane's mail, on the pane and in the panel.
import "./strips.css";
import { Mail, MailWarning } from "lucide-react";
import { useEffect, useState } from "react";
import { call } from "../../api/http";
import type { PaneView } from "../../api/types";
import { counted } from "../../state/format";
import { attempt } from "../../state/notices";
import { Button } from "../../ui/Button";
import { showRoom } from "./actions";

const ARRIVAL_MS = 5000;

export function Arrival({ pane: { arrival, room } }: { pane: PaneView }) {
  // What came before the pane was drawn is no news.
  const [past, setPast] = useState(arrival?.id);
  const id = arrival?.id;
  useEffect(() => {
    const timer = setTimeout(() => setPast(id), ARRIVAL_MS);
    return () => clearTimeout(timer);
  }, [id]);
  if (!arrival || id === past) return null;
  return (
    <button type="button" className="strip arrival" tabIndex={-1} onClick={() => showRoom(room)}>
      <Mail />
      <span className="clip">
        <b>{arrival.sender}</b> {arrival.text}
      </span>
    </button>
  );
}

export function HeldMail({ pane: { pane, held } }: { pane: PaneView }) {
  if (!held) return null;
  const deliver = (dismiss: boolean) => () => attempt(call("deliver", { pane: String(pane), dismiss }));
  return (
    <div className="strip held-mail if-it-lasts" role="group" aria-label="Held mail">
      <MailWarning />
      <p>
        <b>{counted(held.count, "message")} held</b> <span className="muted">{held.reason}</span>
      </p>
      <span className="strip-buttons">
        <Button disabled={!held.can_force} onClick={deliver(false)}>
          Deliver now
        </Button>
        <Button title="It is not woken, and the senders are told" onClick={deliver(true)}>
          Dismiss
        </Button>
      </span>
    </div>
  );
}
