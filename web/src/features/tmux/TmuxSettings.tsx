import "./tmux.css";
import { useState, type SyntheticEvent } from "react";
import { call } from "../../api/http";
import type { TmuxView } from "../../api/types";
import { counted } from "../../state/format";
import { attempt } from "../../state/notices";
import { useView } from "../../state/view";
import { Button } from "../../ui/Button";
import { literalInput, Problem, useRequest } from "../../ui/form";
import { Row, Section } from "../settings/Section";

function describeLink({ version, sessions, panes, suffix, problem }: TmuxView) {
  if (version === null) return `${problem ?? "Connecting."} Covey links it again when it is back.`;
  const facts = `tmux ${version}: ${counted(panes, "pane")} in ${counted(sessions, "session")}`;
  return `${facts}, as tmux:SESSION${suffix}:WINDOW.PANE. ${problem ?? ""}`;
}

/** The settings section for linking and unlinking tmux servers. */
export function TmuxSettings() {
  const links = useView((view) => view.tmux);
  const [socket, setSocket] = useState("");
  const { busy, problem, send } = useRequest();

  function link(event: SyntheticEvent) {
    event.preventDefault();
    if (busy) return;
    send(async () => {
      await call("tmux link", { socket: socket.trim() || null });
      setSocket("");
    });
  }

  return (
    <>
      <Section title="Linked tmux servers">
        {links.length === 0 && <Row label="None" note="Link one to see its panes here, and let agents use them." />}
        {links.map((one) => (
          <Row key={one.socket} label={<span className="link-socket">{one.socket}</span>} note={describeLink(one)}>
            <Button
              aria-label={`Unlink ${one.socket}`}
              onClick={() => attempt(call("tmux unlink", { socket: one.socket }))}
            >
              Unlink
            </Button>
          </Row>
        ))}
      </Section>
      <form className="link-form field" onSubmit={link}>
        <input
          aria-label="Socket"
          placeholder="Socket; empty for the default"
          value={socket}
          onChange={(event) => setSocket(event.target.value)}
          {...literalInput}
        />
        <Button type="submit" kind="primary">
          Link
        </Button>
      </form>
      <Problem text={problem} />
      <p className="muted link-note">
        Linking resizes nothing. Your policy applies to its panes, and a <code>covey</code> command that is run in one
        of them is a guest&apos;s, even if you type it. <code>covey tmux keep</code> keeps a pane for you.
      </p>
    </>
  );
}
