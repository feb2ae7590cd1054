// Signing in, and staying connected.
import { create } from "zustand";
import { ApiError, call, errorMessage, signIn } from "../api/http";
import { HostSocket } from "../api/socket";
import { token } from "../api/token";
import type { RunAction, ShowNotice, ShowPane } from "../api/types";
import { throughProxy } from "./device";
import { markStale } from "./stale";
import { goToPane, showTopics, waitForView } from "./view";

type Session =
  | { phase: "connecting" | "lost"; socket?: never }
  | { phase: "open"; socket: HostSocket }
  | { phase: "signed-out"; socket?: never; problem?: string };

// A restart takes well under a second, so the first tries come quickly.
const FIRST_RETRY_MS = 100;
const SLOWEST_RETRY_MS = 2000;

export const useSession = create<Session>(() => ({ phase: "connecting" }));
const enter = (session: Session) => useSession.setState(session, true);

/** The open connection, if there is one. */
export const useSocket = () => useSession((session) => session.socket);

export type PageCommand = ShowPane | ShowNotice | RunAction;

let latest: HostSocket | undefined;
let onPageCommand: (command: PageCommand) => void;

function connect(retryMs = FIRST_RETRY_MS) {
  latest?.close();
  const credential = token.get();
  if (!credential) {
    enter({ phase: "signed-out" });
    return;
  }
  let first = true;
  const socket = new HostSocket(credential, {
    onOpen() {
      retryMs = FIRST_RETRY_MS;
      enter({ phase: "open", socket });
    },
    onMessage(message) {
      if (message.type === "state") {
        showTopics(message.topics, first);
        markStale(message.stale);
        first = false;
      } else onPageCommand(message);
    },
    onLost: () => void recover(socket, retryMs),
  });
  latest = socket;
}

async function recover(lost: HostSocket, retryMs: number) {
  enter({ phase: "lost" });
  await new Promise((resolve) => setTimeout(resolve, retryMs));
  const refused = await isRefused();
  if (lost !== latest) return; // A sign-in has connected in the meantime.
  if (refused) enter({ phase: "signed-out" });
  else connect(Math.min(retryMs * 2, SLOWEST_RETRY_MS));
}

/** Returns whether the host refuses the token. Browsers hide why a handshake failed, so this takes a plain request. */
function isRefused() {
  return call("status", {}).then(
    () => false,
    (error: unknown) => error instanceof ApiError && error.code === "not_signed_in",
  );
}

/** Takes what follows the # out of the address, so that a one-time code stays out of the history and of bookmarks. */
function takeFragment() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
  return fragment;
}

async function redeem(code: string) {
  try {
    await signIn(code);
    // A device that is paired afresh is another device, with other rights.
    if (throughProxy) enter({ phase: "connecting" });
  } catch (error) {
    // A stale link does not matter to a browser that is signed in already.
    if (!token.get() || (await isRefused())) {
      enter({ phase: "signed-out", problem: errorMessage(error) });
      return;
    }
  }
  connectUnlessOpen();
}

function connectUnlessOpen() {
  if (useSession.getState().phase !== "open") connect();
}

export function startSession(onCommand: (command: PageCommand) => void) {
  onPageCommand = onCommand;
  const arrive = () => {
    const fragment = takeFragment();
    const code = fragment.get("code");
    const pane = Number(fragment.get("pane"));
    if (pane) void waitForView(({ loaded }) => loaded).then(() => goToPane({ pane }));
    if (code) void redeem(code);
    else connectUnlessOpen();
  };
  addEventListener("hashchange", arrive);
  token.onChange(connectUnlessOpen);
  arrive();
}
