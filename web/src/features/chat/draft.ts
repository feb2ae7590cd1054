// A composer's unsent text. The host keeps it, and holds other prompts back while there is any.
import { createStore } from "zustand";
import { call } from "../../api/http";
import { serialQueue } from "../../api/serialQueue";
import { useView } from "../../state/view";

export function openDraft(pane: number) {
  // Text that the host has not confirmed yet, in case the page is reloaded just then.
  const key = `covey.draft.${pane}`;
  const store = createStore(() => ({ text: sessionStorage.getItem(key) ?? "" }));
  const inOrder = serialQueue();
  let known = false;
  // A device keeps its text to itself: it must not replace the computer's, or hold prompts back from a pocket.
  const shared = !useView.getState().device;

  async function save() {
    const { text } = store.getState();
    if (!shared || sessionStorage.getItem(key) === null) return;
    await call("chat_compose draft", { pane, text });
    if (store.getState().text === text) sessionStorage.removeItem(key);
  }

  function set(text: string) {
    store.setState({ text });
    sessionStorage.setItem(key, text);
    // A failure shows when it is sent, and `connect` tries again.
    inOrder(save).catch(() => undefined);
  }

  async function load() {
    if (!shared) return;
    const { draft } = await call("chat_compose load", { pane });
    const { text } = store.getState();
    // A host that has restarted has forgotten it.
    if (sessionStorage.getItem(key) !== null || (known && !draft && text)) set(text);
    else store.setState({ text: draft });
    known = true;
  }

  /** Sends the text, and resolves to its turn. The box is free at once, and gets the text back if it is refused. */
  async function send() {
    const { text } = store.getState();
    store.setState({ text: "" });
    sessionStorage.removeItem(key);
    try {
      const { turn } = await inOrder(() => call("chat_compose send", { pane, text }));
      set(store.getState().text);
      return turn;
    } catch (error) {
      set([text, store.getState().text].filter(Boolean).join("\n"));
      throw error;
    }
  }

  return { store, set, send, connect: () => inOrder(load) };
}
