import "./history.css";
import { X } from "lucide-react";
import { useEffect, useId, useState, type KeyboardEvent } from "react";
import { call, errorMessage } from "../../api/http";
import type { Conversation, WorkspaceView } from "../../api/types";
import { closeDialog } from "../../state/dialog";
import { paneWithConversation } from "../../state/status";
import { agentName, goToPane, useTopics } from "../../state/view";
import { Age } from "../../ui/Age";
import { Button, IconButton } from "../../ui/Button";
import { Modal } from "../../ui/Dialog";
import { Problem } from "../../ui/form";
import { keepFocus } from "../../ui/keyboard";
import { belongsToIme } from "../../ui/platform";
import { Messages } from "./Messages";
import { TokenUse } from "./TokenUse";
import { useConversation } from "./useConversation";
import { useHistory } from "./useHistory";

const keyOf = ({ agent, id }: Conversation) => `${agent} ${id}`;

/** The dialog for reading and resuming the conversations that agents have had in a workspace and its worktrees. */
export function HistoryDialog({ workspace }: { workspace: WorkspaceView }) {
  const [search, setSearch] = useState("");
  const [key, setKey] = useState("");
  const [refusal, setRefusal] = useState<string>();
  const [busy, setBusy] = useState(false);
  const { listing, problem, more } = useHistory(workspace.folder, search);
  const view = useTopics("panes", "agents");
  const conversations = listing?.conversations ?? [];
  const list = useId();
  const index = Math.max(0, conversations.map(keyOf).indexOf(key));
  const chosen = conversations[index];
  const paneOf = ({ id }: Conversation) => paneWithConversation(view.panes, id);
  const open = chosen && paneOf(chosen);

  async function resume() {
    if (!chosen || busy) return;
    setBusy(true);
    try {
      // The host finds the folder of one from a worktree, and says what to do if that has been removed.
      const place = { workspace: String(workspace.workspace), cwd: chosen.worktree ? undefined : workspace.folder };
      const pane = open ?? (await call("new", { ...place, agent: chosen.agent, resume: chosen.id }));
      closeDialog();
      goToPane(pane);
    } catch (error) {
      setRefusal(errorMessage(error));
      setBusy(false);
    }
  }

  function choose(place: number) {
    const next = conversations[place];
    if (!next) return;
    setKey(keyOf(next));
    setRefusal(undefined);
    document.getElementById(`${list}-${place}`)?.scrollIntoView({ block: "nearest" });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (belongsToIme(event.nativeEvent)) return;
    // Until the search has been answered, the row that is chosen is not one that the person is looking for.
    if (event.key === "Enter" && listing?.search === search) void resume();
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    choose(index + (event.key === "ArrowDown" ? 1 : -1));
  }

  return (
    <Modal className="history floating" label="History" onClose={closeDialog}>
      <div className="history-list">
        <input
          role="combobox"
          aria-label="Search conversations"
          aria-expanded={!!chosen}
          aria-controls={list}
          aria-activedescendant={chosen && `${list}-${index}`}
          placeholder={`Search the history of ${workspace.name}`}
          spellCheck={false}
          value={search}
          onChange={(event) => setSearch(event.target.value)}
          onKeyDown={onKeyDown}
        />
        <div id={list} role="listbox" aria-label="Conversations" hidden={!chosen} onMouseDown={keepFocus}>
          {conversations.map((one, place) => (
            <div
              key={keyOf(one)}
              id={`${list}-${place}`}
              role="option"
              aria-selected={one === chosen}
              onClick={() => choose(place)}
              onDoubleClick={() => void resume()}
            >
              <p className="clip">{one.title}</p>
              <p className="muted">
                {agentName(view, one.agent)} · <Age since={one.updated} /> ago{one.worktree && ` · ${one.worktree}`}
                {paneOf(one) && " · open"}
              </p>
            </div>
          ))}
        </div>
        {more && <Button onClick={more}>Show older conversations</Button>}
      </div>
      <div className="history-reading">
        <div className="history-title">
          <h2 className="clip">{chosen?.title ?? "History"}</h2>
          {chosen && (
            <Button kind="primary" aria-busy={busy} onClick={() => void resume()}>
              {open ? `Go to ${open.handle}` : "Resume"}
            </Button>
          )}
          <IconButton icon={X} label="Close dialog" onClick={closeDialog} />
        </div>
        <Problem text={refusal ?? problem} />
        {chosen && <ConversationPreview key={keyOf(chosen)} id={chosen.id} cwd={workspace.folder} />}
        {listing && !chosen && (
          <p className="muted">
            {listing.search
              ? "No title or first prompt has those words. Try fewer."
              : "No agent has had a conversation in this folder. Start one with New pane."}
          </p>
        )}
      </div>
    </Modal>
  );
}

function ConversationPreview({ id, cwd }: { id: string; cwd: string }) {
  const { chat, problem, refresh, earlier, shorten } = useConversation({ id, cwd });
  useEffect(() => void refresh(), [refresh]);
  return (
    <>
      <Problem text={problem} />
      {chat && (
        <Messages chat={chat} earlier={earlier} shorten={shorten}>
          <TokenUse usage={chat.usage} />
        </Messages>
      )}
    </>
  );
}
