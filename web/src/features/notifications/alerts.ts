// Shows the host's one alert. Whether there is one, and what it says, is the host's decision.
import type { Alert } from "../../api/types";
import { dismiss, toast, useNotices } from "../../state/notices";
import { goToPane, useView } from "../../state/view";
import { chime } from "./chime";
import { askPermission, permission } from "./permission";

/** The key of the alert's toast. As a notification's tag, it makes several open pages show one between them. */
const KEY = "covey-alert";

let notification: Notification | undefined;

const isShown = () => notification !== undefined || useNotices.getState().toasts.some(({ key }) => key === KEY);

function withdraw() {
  notification?.close();
  notification = undefined;
  dismiss(KEY);
}

function visit({ pane }: Alert) {
  window.focus();
  withdraw();
  if (pane !== null) goToPane({ pane });
}

/** Shows an alert as a desktop notification, and returns whether it could. */
function showOnDesktop(alert: Alert) {
  if (permission() !== "granted") return false;
  try {
    const created = new Notification(alert.title, { body: alert.body, tag: KEY, silent: true });
    created.onclick = () => visit(alert);
    created.onclose = () => {
      if (notification === created) notification = undefined;
    };
    notification = created;
    return true;
  } catch {
    return false; // Phones grant the permission, and then allow it only to a service worker.
  }
}

function show(alert: Alert) {
  if (showOnDesktop(alert)) return;
  const buttons = [
    ...(alert.pane === null ? [] : [{ label: "Show", run: () => visit(alert) }]),
    ...(permission() === "default" ? [{ label: "Notify me", run: askPermission }] : []),
  ];
  toast({ key: KEY, tone: "news", title: alert.title, text: alert.body, buttons }, null);
}

export function followAlerts() {
  useView.subscribe(({ alert, settings }, before) => {
    // What is outstanding when the page opens has been announced already.
    if (!before.loaded || alert === before.alert) return;
    const news = alert?.id !== before.alert?.id;
    if (news) withdraw();
    if (alert && (news || isShown())) show(alert);
    if (alert && news && settings.notifications.chime) chime();
  });
  addEventListener("pagehide", withdraw);
}
