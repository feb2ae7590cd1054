// Short messages that come and go in a corner.
import { create } from "zustand";
import { errorMessage } from "../api/http";

export interface Toast {
  /** The toast's identity. It replaces any other with the same key. */
  key: string;
  tone: "problem" | "news" | "done";
  title?: string;
  text: string;
  buttons?: { label: string; run: () => void }[];
}

const SHOWN_MS = 8000;
const MOST_SHOWN = 4;

export const useNotices = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

function remove(unwanted: (toast: Toast) => boolean) {
  useNotices.setState(({ toasts }) => ({ toasts: toasts.filter((toast) => !unwanted(toast)) }));
}

export function dismiss(key: string) {
  remove((toast) => toast.key === key);
}

/** Shows a toast for `ms`, or with null until it is dismissed. */
export function toast(shown: Toast, ms: number | null = SHOWN_MS) {
  useNotices.setState(({ toasts }) => ({
    toasts: [...toasts.filter(({ key }) => key !== shown.key), shown].slice(-MOST_SHOWN),
  }));
  if (ms !== null) setTimeout(() => remove((other) => other === shown), ms);
}

/** Says that something could not be done. */
export function showProblem(text: string) {
  toast({ key: text, tone: "problem", text });
}

/** Says that something was done, where nothing else would show it. */
export function showDone(text: string) {
  toast({ key: text, tone: "done", text }, SHOWN_MS / 2);
}

/** Shows a request's failure as a notice. It suits a call whose success shows in the host's next state. */
export function attempt(request: Promise<unknown>) {
  request.catch((error: unknown) => showProblem(errorMessage(error)));
}
