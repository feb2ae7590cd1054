import { useMemo } from "react";
import { call } from "../../api/http";
import type { PaneView } from "../../api/types";
import { may, showScreen, useScreen } from "../../state/device";
import { useView } from "../../state/view";
import { Segments } from "../../ui/form";
import { StatusLabel } from "../../ui/StatusLabel";
import { ApprovalCard } from "../approvals/ApprovalCard";
import { isDialogOf } from "../approvals/PaneCards";
import { ChatView } from "../chat/ChatView";
import { Keys } from "../layout/PhoneBars";
import { useMarkSeen, useReportView } from "../notifications/visibility";
import { PromptQueue } from "../prompts/PromptQueue";
import { StoppedWork } from "../prompts/StoppedWork";
import { HeldMail } from "../rooms/strips";
import { DeviceTerminal } from "./DeviceTerminal";
import { LineInput } from "./LineInput";
import { ScreenHeader } from "./ScreenHeader";

/** One pane on a paired device, as a chat or a terminal. */
export function PaneScreen({ pane }: { pane: PaneView }) {
  const id = pane.pane;
  const chat = useScreen(({ terminal }) => !terminal) && pane.has_transcript;
  const types = useView((view) => may(view, "type"));
  const card = useView(({ approvals }) => approvals.find((one) => one.caller_pane === id || one.pane === id));
  const shown = useMemo(() => [id], [id]);
  useReportView(undefined, shown);

  useMarkSeen(pane, true);

  const note = (
    <>
      <StatusLabel pane={pane} /> {pane.reason}
    </>
  );
  const send = (text: string) => call("send", { pane: String(id), text, enter: true });
  return (
    <>
      <ScreenHeader title={pane.handle} note={note} pane={id}>
        {pane.has_transcript && (
          <Segments
            label="View"
            options={["chat", "terminal"]}
            value={chat ? "chat" : "terminal"}
            onChange={(view) => showScreen({ pane: id, terminal: view === "terminal" })}
          />
        )}
      </ScreenHeader>
      <section className="device-pane" aria-label={pane.handle}>
        {chat ? <ChatView pane={pane} shown /> : <DeviceTerminal pane={pane} types={types} />}
        {types && (
          <div className="pane-notes">
            <HeldMail pane={pane} />
            <StoppedWork pane={pane} onDevice />
            <PromptQueue pane={pane} />
          </div>
        )}
      </section>
      {card && !(chat && isDialogOf(shown, card)) && <ApprovalCard approval={card} inline />}
      {!chat && types && pane.state !== "exited" && (
        <footer className="device-foot">
          <LineInput label={`Type into ${pane.handle}`} onSend={send} />
          <Keys pane={id} />
        </footer>
      )}
    </>
  );
}
