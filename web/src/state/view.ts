// The host's state, topic by topic, and which part of it this page is looking at.
import { create } from "zustand";
import { useShallow } from "zustand/react/shallow";
import { call } from "../api/http";
import type { Topics } from "../api/types";
import { showScreen } from "./device";
import { mayTakeOver, storedLastPane, storeLastPane, trackLastPane, type LastPane } from "./lastPane";
import { attempt, dismiss, toast } from "./notices";
import { hideBoard, usePanels } from "./panels";
import { placeAfterChange, resolvePlace, type Place } from "./place";
import { reuseUnchanged } from "./share";
import { afterTyping, isTyping } from "./typing";

export interface View extends Topics, Place {
  /** Whether the host's state has come. Until then the topics are absent or empty, and nothing that reads them is rendered. */
  loaded: boolean;
  /** The places visited, latest first. */
  visited: Place[];
  /** The tabs that their selected pane fills. */
  maximised: number[];
  /** Whether the selected pane should take the keyboard, or the board while that covers it. */
  wantsKeyboard: boolean;
  /** The pane that last had the keyboard, until the person chooses another. */
  lastPane?: LastPane;
  /** The approval the person has paged to. */
  approval?: number;
}

const MOST_VISITED = 200;
const PLACE_KEY = "covey.place";
const NO_KEYBOARD_NOTICE = "no pane has the keyboard";
// The state follows its call within milliseconds. This only ends the wait for something that was undone meanwhile.
const ARRIVAL_MS = 5000;

// A paired device is not sent the topics that it has no right to. Every page is sent the settings.
const emptyTopics: Omit<Topics, "settings"> = {
  workspaces: [],
  panes: [],
  closed: [],
  approvals: [],
  agents: [],
  teams: {},
  alert: null,
  needs: [],
  light_until: 0,
  settings_problem: null,
  rooms: [],
  tables: [],
  git: [],
  landings: [],
  check_outputs: [],
  boards: [],
  pulls: [],
  submissions: [],
  machines: [],
  tmux: [],
  herdr: [],
  actions: {},
  devices: [],
  device: null,
  home: "",
};

const nothingYet: Partial<View> = {
  ...emptyTopics,
  loaded: false,
  visited: [],
  maximised: [],
  wantsKeyboard: false,
  lastPane: storedLastPane(),
};

export const useView = create(() => nothingYet as View);
/** Returns these topics. The component is drawn again only when one of them changes. */
export function useTopics<Name extends keyof Topics>(...names: Name[]) {
  function select(view: Topics) {
    const topics = {} as Pick<Topics, Name>;
    for (const name of names) topics[name] = view[name];
    return topics;
  }
  return useView(useShallow(select));
}

useView.subscribe(({ lastPane }, before) => {
  if (lastPane !== before.lastPane) storeLastPane(lastPane);
});

export const paneById = (view: Pick<View, "panes">, id: number | null | undefined) =>
  view.panes.find(({ pane }) => pane === id);
export const workspaceById = (view: View, id: number | null | undefined) =>
  view.workspaces.find(({ workspace }) => workspace === id);

export const currentWorkspace = (view: View) => workspaceById(view, view.workspace);

export const gitOf = (view: View, id: number | undefined) => view.git.find(({ workspace }) => workspace === id);
export const currentTab = (view: View) => currentWorkspace(view)?.tabs.find(({ tab }) => tab === view.tab);
export const currentPane = (view: View) => paneById(view, view.selected);
export const isMaximised = (view: View) => view.maximised.some((tab) => tab === view.tab);
export const agentName = (view: Pick<View, "agents">, id: string | null) =>
  view.agents.find(({ agent }) => agent === id)?.name ?? id;
export const currentApproval = (view: Pick<View, "approvals" | "approval">) =>
  view.approvals.find(({ id }) => id === view.approval) ?? view.approvals[0];

function arriveAt(view: View, place: Place): Partial<View> {
  if (place.workspace === view.workspace && place.tab === view.tab && place.selected === view.selected) return {};
  sessionStorage.setItem(PLACE_KEY, JSON.stringify(place));
  const others = view.visited.filter(({ tab, selected }) => tab !== place.tab || selected !== place.selected);
  const returned = view.lastPane?.awaited && view.lastPane.pane === place.selected;
  const lastPane = returned ? undefined : view.lastPane;
  return { ...place, visited: [place, ...others].slice(0, MOST_VISITED), wantsKeyboard: false, lastPane };
}

/** Where the page would like to look, once the state is `next`. */
function wantedAfter(view: View, next: Topics): Place {
  const awaited = view.lastPane?.awaited && next.panes.find(({ pane }) => pane === view.lastPane?.pane);
  if (awaited) return { selected: awaited.pane };
  return view.loaded
    ? placeAfterChange(view, next, view)
    : (JSON.parse(sessionStorage.getItem(PLACE_KEY) ?? "{}") as Place);
}

/** Takes up the topics that the host has sent. Topics and parts of them that have not changed keep their identity. */
export function showTopics(changed: Partial<Topics>, firstOfConnection: boolean) {
  const view = useView.getState();
  const shared = reuseUnchanged(view, firstOfConnection ? { ...emptyTopics, ...changed } : changed);
  const next = { ...view, ...shared };
  const wanted = wantedAfter(view, next);
  const deferred = view.loaded && wanted !== view && isTyping();
  if (deferred) deferWhileTyping(() => lookAt(wanted));
  // A pane that arrives in a maximised tab would be hidden, and one that leaves it would hand its place to another.
  const contents = ({ workspaces }: Pick<View, "workspaces">, id: number) =>
    workspaces.flatMap(({ tabs }) => tabs).find(({ tab }) => tab === id)?.panes;
  const maximised = view.maximised.filter((tab) => contents(next, tab)?.length === contents(view, tab)?.length);
  const lastPane =
    view.lastPane && trackLastPane(view.lastPane, firstOfConnection ? undefined : view.panes, next.panes);
  useView.setState({
    ...shared,
    lastPane,
    ...arriveAt({ ...view, lastPane }, resolvePlace(next, deferred ? view : wanted, view.visited)),
    maximised,
    loaded: true,
  });
  if (!view.loaded) offerKeyboard();
}

/** Resolves once the host's state bears out what a call has just reported. */
export function waitForView(holds: (view: View) => unknown) {
  return new Promise<void>((resolve) => {
    const finish = () => {
      stop();
      clearTimeout(timer);
      resolve();
    };
    const stop = useView.subscribe((view) => {
      if (holds(view)) finish();
    });
    const timer = setTimeout(finish, ARRIVAL_MS);
    if (holds(useView.getState())) finish();
  });
}

/** Gives the keyboard to the selected pane, or the board that covers it, because the person has asked for that. */
export function focusSelected() {
  dismiss(NO_KEYBOARD_NOTICE);
  const { board } = usePanels.getState();
  useView.setState(({ selected }) => ({ wantsKeyboard: board || selected !== undefined, lastPane: undefined }));
}

/** Gives a keyboard that nobody has to the selected pane, unless the person could take that pane for their last one. */
export function offerKeyboard() {
  const view = useView.getState();
  const target = currentPane(view);
  const last = view.lastPane;
  if (view.device) return;
  if (usePanels.getState().board) {
    focusSelected();
    return;
  }
  if (!target) return;
  if (!last || mayTakeOver(target, last)) {
    focusSelected();
    return;
  }
  const goBack = { label: `Back to ${last.handle}`, run: () => goToPane(last) };
  const reason = last.awaited
    ? "cannot be reached or has closed, and gets the keyboard if it returns"
    : "is no longer shown";
  toast(
    {
      key: NO_KEYBOARD_NOTICE,
      tone: "problem",
      title: "No pane has the keyboard",
      text: `${last.handle} ${reason}. What you type is not sent anywhere.`,
      buttons: [...(paneById(view, last.pane) ? [goBack] : []), { label: "Type here instead", run: focusSelected }],
    },
    null,
  );
}

/** Looks at a place and leaves the keyboard where it is. */
export function lookAt(wanted: Place) {
  // A linked pane has no tab until the host gives it one.
  const pane = paneById(useView.getState(), wanted.selected);
  if (pane?.address && pane.tab === null && !useView.getState().device) {
    const placed = () => waitForView((view) => paneById(view, pane.pane)?.tab);
    const go = () => {
      if (paneById(useView.getState(), pane.pane)?.tab) goTo(wanted);
    };
    attempt(
      call("focus", { pane: String(pane.pane) })
        .then(placed)
        .then(go),
    );
    return;
  }
  useView.setState((view) => arriveAt(view, resolvePlace(view, wanted, view.visited)));
  const workspace = currentWorkspace(useView.getState());
  if (workspace?.closed && !useView.getState().device)
    attempt(call("workspace open", { workspace: String(workspace.workspace) }));
}

/** How often the person has chosen where to look. */
let moves = 0;

/** Changes the view once the person's typing pauses, unless they have gone somewhere themselves by then. */
export function deferWhileTyping(change: () => void) {
  const before = moves;
  afterTyping(() => {
    if (moves === before) change();
  });
}

/** Goes to a place with the keyboard. The board stays for another workspace, and gives way to a tab or a pane. */
export function goTo(wanted: Place) {
  moves++;
  if (wanted.tab !== undefined || wanted.selected !== undefined) hideBoard();
  lookAt(wanted);
  focusSelected();
}

/** Goes to a pane, which the host's state need not list yet. */
export function goToPane({ pane }: { pane: number }) {
  const go = () => {
    if (useView.getState().device) showScreen({ pane });
    else if (paneById(useView.getState(), pane)) goTo({ selected: pane });
  };
  if (paneById(useView.getState(), pane)) go();
  else void waitForView((view) => paneById(view, pane)).then(go);
}

export function paneFocused(pane: number) {
  const view = useView.getState();
  if (view.selected !== pane) lookAt({ selected: pane });
  else if (view.wantsKeyboard) useView.setState({ wantsKeyboard: false });
  const focused = paneById(view, pane);
  dismiss(NO_KEYBOARD_NOTICE);
  useView.setState({ lastPane: focused && { pane, handle: focused.handle, machine: focused.machine, awaited: false } });
}

export function setMaximised(on: boolean) {
  useView.setState(({ maximised, tab }) => ({
    maximised: [...maximised.filter((other) => other !== tab), ...(on && tab !== undefined ? [tab] : [])],
  }));
}

export function showApproval(approval: number) {
  useView.setState({ approval });
}
