// The page's title and icon, which show the most urgent state from any other tab of the browser.
import { useSession } from "../../state/session";
import { mostUrgent, needingAttention, type Status } from "../../state/status";
import { useView } from "../../state/view";
import logo from "../../ui/logo.svg?raw";
import { plainNeeds } from "../needs/listed";

const BADGES: Partial<Record<Status, { colour: string; sign: string }>> = {
  blocked: { colour: "#f2b655", sign: "M22 16v6m0 5v.1" },
  failed: { colour: "#f58289", sign: "M18 18l8 8m0-8l-8 8" },
  done: { colour: "#6fd08c", sign: "M17.5 22l3 4 6-7" },
  working: { colour: "#6cabf5", sign: "M17 22h.1m4.9 0h.1m4.9 0h.1" },
};

function icon(status: Status | undefined) {
  const badge = status && BADGES[status];
  const drawn = badge
    ? `<circle cx="22" cy="22" r="10" fill="${badge.colour}"/>` +
      `<path d="${badge.sign}" fill="none" stroke="#111" stroke-width="3" stroke-linecap="round"/>`
    : "";
  return `data:image/svg+xml,${encodeURIComponent(logo.replace("</svg>", `${drawn}</svg>`))}`;
}

function update() {
  const known = useSession.getState().phase === "open";
  const { panes, approvals, needs } = known ? useView.getState() : { panes: [], approvals: [], needs: [] };
  const status = approvals.length > 0 ? "blocked" : mostUrgent(panes);
  // An agent's own dialog is counted already, as its blocked pane.
  const cards = approvals.filter(({ kind }) => kind !== "permission");
  const count = cards.length + needingAttention(panes).length + plainNeeds(needs, panes).length;
  const title = `${count > 0 ? `(${count}) ` : ""}${status ? `${status} · ` : ""}Covey`;
  if (title === document.title) return;
  document.title = title;
  document.querySelector("link[rel=icon]")?.setAttribute("href", icon(status));
}

export function followUrgency() {
  useView.subscribe(update);
  useSession.subscribe(update);
}
