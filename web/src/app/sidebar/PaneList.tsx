import { Clock } from "lucide-react";
import { memo, type ReactNode } from "react";
import { withShortcut } from "../../actions/keymap";
import type { PaneView } from "../../api/types";
import { boardsThatWait } from "../../features/board/waiting";
import { WaitingRows } from "../../features/board/WaitingRows";
import { HerdrRows } from "../../features/herdr/HerdrRows";
import { StoppedRows } from "../../features/landing/StoppedRows";
import { draggable } from "../../features/layout/dragging";
import { plainNeeds } from "../../features/needs/listed";
import { NeedRows } from "../../features/needs/NeedRows";
import { paneActions } from "../../features/panes/actions";
import { NeedingRows } from "../../features/pull_requests/NeedingRows";
import { PanePull } from "../../features/pull_requests/PullMarks";
import { closeDialog } from "../../state/dialog";
import { compact, paneTitle } from "../../state/format";
import { byUrgency, needsPerson, queuedPrompts, statusAndReason, statusOf, statusWord } from "../../state/status";
import { goToPane, useView, workspaceById } from "../../state/view";
import { Age } from "../../ui/Age";
import { openMenu } from "../../ui/Menu";
import { PaneMark } from "../../ui/StatusLabel";
import { Subagents } from "./Subagents";

const CLOCK = new Intl.DateTimeFormat(undefined, { weekday: "short", hour: "numeric", minute: "2-digit" });

const NATURAL = new Intl.Collator(undefined, { numeric: true });
const byAddress = (a: PaneView, b: PaneView) => NATURAL.compare(a.address ?? "", b.address ?? "");

/** Every agent of every workspace, most urgent first, and below them this workspace's other panes. */
export function PaneList() {
  const panes = useView((view) => view.panes);
  const workspace = useView((view) => view.workspace);
  const urgent = byUrgency(panes.filter(needsPerson));
  const quiet = panes.filter((pane) => !needsPerson(pane));
  const agents = byUrgency(quiet.filter(({ agent }) => agent));
  const others = quiet.filter((pane) => !pane.agent && !pane.address && pane.workspace === workspace);
  const linked = quiet.filter((pane) => !pane.agent && pane.address).toSorted(byAddress);
  const stopped = useView((view) => view.landings).filter(({ needs_you }) => needs_you);
  const pushes = useView((view) => view.submissions).filter(({ needs_you }) => needs_you);
  const pulls = useView((view) => view.pulls).filter(({ needs_you }) => needs_you);
  const boards = boardsThatWait(useView((view) => view.boards));
  const needs = plainNeeds(
    useView((view) => view.needs),
    panes,
  );
  const inHerdr = useView((view) => view.herdr.length > 0);
  return (
    <nav className="pane-list" aria-label="Panes">
      <Group
        title="Needs you"
        tip={withShortcut("Go to the next", "next-needing")}
        panes={urgent}
        more={stopped.length + pushes.length + pulls.length + boards.length + needs.length}
      >
        <WaitingRows boards={boards} />
        <StoppedRows entries={stopped} />
        <NeedingRows pushes={pushes} pulls={pulls} />
        <NeedRows needs={needs} />
      </Group>
      <Group title="Agents" panes={agents} />
      <HerdrRows />
      <Group title="Other panes" panes={others} />
      <Group title="tmux" panes={linked} />
      {!inHerdr && !panes.some(({ agent }) => agent) && (
        <p className="muted">Agents that you start show here, with those that need you first.</p>
      )}
    </nav>
  );
}

/** Panes under a heading. Its children are `more` rows that are not panes. */
function Group(props: { title: string; tip?: string; panes: PaneView[]; more?: number; children?: ReactNode }) {
  const { title, tip, panes, more = 0, children } = props;
  const count = panes.length + more;
  if (count === 0) return null;
  return (
    <>
      <div className="sidebar-heading caption" title={tip}>
        <h2>{title}</h2> <span>{count}</span>
      </div>
      <ul aria-label={title}>
        {panes.map((pane) => (
          <Row key={pane.pane} pane={pane} />
        ))}
        {children}
      </ul>
    </>
  );
}

const Row = memo(function Row({ pane }: { pane: PaneView }) {
  const selected = useView((view) => view.selected === pane.pane);
  const workspace = useView(
    (view) =>
      view.panes.some((other) => other.workspace !== pane.workspace) && workspaceById(view, pane.workspace)?.name,
  );
  const queued = queuedPrompts(pane).length;
  const tracked = pane.agent !== null || needsPerson(pane);
  // One line where there is no more to say, so that twenty agents fit.
  // The count of tokens keeps a row on two lines from one answer to the next, and leaves the name its room.
  const hasDetail = pane.reason !== null || pane.last_answer !== null || !!pane.usage?.context;
  const twoLines = tracked && (needsPerson(pane) || hasDetail);
  function go() {
    closeDialog();
    goToPane(pane);
  }
  return (
    <li onContextMenu={(event) => openMenu(event, pane.handle, paneActions(pane))} {...draggable("pane", pane.pane)}>
      <button
        type="button"
        className="sidebar-row pane-row"
        aria-current={selected}
        data-keyboard={selected || undefined}
        title={pane.last_answer ?? undefined}
        onClick={go}
      >
        <PaneMark pane={pane} />
        <span className="pane-row-line">
          <span className="pane-row-name clip">{paneTitle(pane)}</span>
          <span className="pane-row-place clip muted">{pane.address ? pane.program : tracked && workspace}</span>
          {!!pane.usage?.context && (
            <span className="pane-row-queued muted" title={`${pane.usage.context.toLocaleString()} tokens in context`}>
              {compact(pane.usage.context)} tokens
            </span>
          )}
          {queued > 0 && (
            <span className="pane-row-queued muted if-it-lasts">
              <Clock /> {queued} <span className="unseen">queued</span>
            </span>
          )}
          {pane.unread > 0 && (
            <span className="badge">
              {pane.unread} <span className="unseen">unread</span>
            </span>
          )}
          {!twoLines && pane.kind === "terminal" && <small>{statusWord(pane)}</small>}
          {tracked && <Age since={pane.since} />}
        </span>
        {twoLines && (
          <small className="pane-row-detail clip">
            <span data-status={statusOf(pane)}>{statusAndReason(pane)}</span>
            {pane.usage?.limited && pane.usage.resets && `, until ${CLOCK.format(pane.usage.resets * 1000)}`}
            {pane.last_answer && ` · ${pane.last_answer}`}
          </small>
        )}
      </button>
      <PanePull pane={pane} />
      <Subagents pane={pane} />
    </li>
  );
});
