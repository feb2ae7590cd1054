// Closing panes and tabs, and bringing them back.
import { call } from "../../api/http";
import type { PaneView, TabView } from "../../api/types";
import { paneTitle, tabTitle } from "../../state/format";
import { attempt, dismiss, toast } from "../../state/notices";
import { paneWithConversation } from "../../state/status";
import { focusSelected, goToPane, paneById, useView, waitForView } from "../../state/view";
import { askToConfirm } from "../../ui/simpleDialogs";

/** The seconds for which closed programs run on unseen, while the toast offers them back. */
const UNDO_SECONDS = 8;

const toastKey = (panes: number[]) => `closed ${panes.join()}`;

export async function reopen(panes: number[]) {
  dismiss(toastKey(panes));
  let first: number | undefined;
  // Last closed, first back: only in that order does the layout come back exactly.
  for (const pane of panes.toReversed()) first = await reopenOne(pane);
  if (first !== undefined) goToPane({ pane: first });
}

/** Reopens a pane. It resolves to that pane's id, or to that of one which has taken up its conversation meanwhile. */
async function reopenOne(pane: number) {
  const view = useView.getState();
  const holder = paneWithConversation(view.panes, view.closed.find((closed) => closed.pane === pane)?.conversation);
  if (holder) {
    const text = `That conversation is already open in ${holder.handle}`;
    toast({ key: text, tone: "news", text });
    return holder.pane;
  }
  await call("close", { pane: [String(pane)], undo: true });
  return pane;
}

function close(title: string, panes: PaneView[], request: () => Promise<unknown>) {
  // A linked pane only leaves its tab.
  const ids = panes.filter(({ address }) => !address).map(({ pane }) => pane);
  async function proceed() {
    await request();
    const buttons = ids.length > 0 ? [{ label: "Undo", run: () => attempt(reopen(ids)) }] : [];
    toast({ key: toastKey(ids), tone: "done", text: `Closed ${title}`, buttons }, UNDO_SECONDS * 1000);
    await waitForView((view) => !ids.some((id) => paneById(view, id)));
    focusSelected();
  }
  const confirm = () => attempt(proceed());
  const unsaved = panes.filter(({ unsaved }) => unsaved).map(paneTitle);
  const description = `The changes to ${unsaved.join(", ")} have not been saved.`;
  if (unsaved.length === 0) confirm();
  else askToConfirm({ title: `Close ${title}?`, description, button: "Close without saving", confirm });
}

/** Closes a pane. A linked pane is only put away, since it is in use elsewhere and could not be brought back. */
export function closePane(pane: PaneView) {
  const id = String(pane.pane);
  const hidden = () => waitForView((view) => !paneById(view, pane.pane)?.tab).then(focusSelected);
  if (pane.address) attempt(call("close", { pane: [id], hide: true }).then(hidden));
  else close(paneTitle(pane), [pane], () => call("close", { pane: [id], grace: UNDO_SECONDS }));
}

export const closeWord = ({ address }: PaneView) => (address ? "Put away" : "Close");

/** The name of the program that hosts a linked pane. */
export const hostOf = ({ address }: PaneView) => address?.split(":")[0];

export function endLinkedPane(pane: PaneView) {
  askToConfirm({
    title: `Close ${pane.handle} in ${hostOf(pane)}?`,
    description: "What runs in it ends, and it cannot be brought back.",
    button: "Close it",
    confirm: () => attempt(call("close", { pane: [String(pane.pane)] })),
  });
}

export function closeTab(tab: TabView) {
  const view = useView.getState();
  const panes = tab.panes.flatMap((id) => paneById(view, id) ?? []);
  const request = () => call("tab close", { tab: String(tab.tab), grace: UNDO_SECONDS });
  close(`the tab ${tabTitle(tab, panes)}`, panes, request);
}
