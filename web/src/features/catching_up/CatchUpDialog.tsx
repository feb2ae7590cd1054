import "./catching_up.css";
import { ChartColumn } from "lucide-react";
import { useEffect, useState } from "react";
import { callOn, errorMessage } from "../../api/http";
import type { Happening, News } from "../../api/types";
import { closeDialog } from "../../state/dialog";
import { compact } from "../../state/format";
import type { Status } from "../../state/status";
import { goToPane, paneById, useView } from "../../state/view";
import { Age } from "../../ui/Age";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { Problem, Segments } from "../../ui/form";
import { StatusMark } from "../../ui/StatusLabel";
import { showBoard } from "../board/showing";
import { costInWords, tokensIn } from "../usage/figures";
import { MachineSelect } from "../usage/MachineSelect";
import { openUsage } from "../usage/open";

const PERIODS = { "since the last look": undefined, "24 hours": "24h", "7 days": "7d" };
type Period = keyof typeof PERIODS;
const MOST_NEEDS = 20;

/** Returns the news. Each answer is kept while the dialog is open, since to ask for it is to have looked. */
function useNews(machine: string | null, period: Period) {
  const [asked] = useState(() => new Map<string, Promise<{ news: News }>>());
  const [answers, setAnswers] = useState<Record<string, { news?: News; problem?: string }>>({});
  const key = `${machine} ${period}`;
  useEffect(() => {
    if (asked.has(key)) return;
    const request = callOn(machine, "news", { since: PERIODS[period] });
    asked.set(key, request);
    void request
      .catch((error: unknown) => {
        asked.delete(key);
        return { problem: errorMessage(error) };
      })
      .then((answer) => setAnswers((before) => ({ ...before, [key]: answer })));
  }, [asked, key, machine, period]);
  return answers[key] ?? {};
}

export function CatchUpDialog() {
  const [period, setPeriod] = useState<Period>("since the last look");
  const [machine, setMachine] = useState<string | null>(null);
  const { news, problem } = useNews(machine, period);
  const needs = useView((view) => view.needs);
  const waiting = needs.slice(0, MOST_NEEDS).map((need) => ({ ...need, time: need.since }));
  const since = news && new Date(news.since * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return (
    <Dialog wide title="Catch up" description={since ? `Since ${since}.` : "Looking…"} onClose={closeDialog}>
      <div className="news-row">
        <Segments label="Period" options={Object.keys(PERIODS) as Period[]} value={period} onChange={setPeriod} />
        <MachineSelect value={machine} onChange={setMachine} />
      </div>
      <Problem text={problem} />
      <Happenings title="Waits for you" status="blocked" count={needs.length} latest={waiting} />
      {news && (
        <>
          <Happenings title="Failed" status="failed" {...news.failed} />
          <Happenings title="Landed" status="done" {...news.landed} />
          <Happenings title="Finished" status="done" {...news.finished} />
          {news.failed.count + news.landed.count + news.finished.count === 0 && (
            <p className="muted">Nothing has finished, failed or landed in this time.</p>
          )}
          {!news.is_whole && <p className="muted">The earliest events of this time are no longer kept.</p>}
          <div className="news-row">
            <p>{costSentence(news)}</p>
            <Button onClick={openUsage}>
              <ChartColumn /> Usage
            </Button>
          </div>
        </>
      )}
    </Dialog>
  );
}

function costSentence({ usage }: News) {
  if (!usage) return "The cost has not been counted yet.";
  if (tokensIn(usage) === 0) return "No tokens were recorded.";
  return `Cost: ${costInWords(usage)} for ${compact(tokensIn(usage))} tokens, estimated at list prices.`;
}

function Happenings(props: { title: string; status: Status; count: number; latest: Happening[] }) {
  const { title, status, count, latest } = props;
  if (count === 0) return null;
  return (
    <section className="news" aria-label={title}>
      <h3>
        {title} <span className="muted">{count}</span>
      </h3>
      <ul>
        {latest.map((one, index) => (
          <Row key={index} happening={one} status={status} />
        ))}
      </ul>
      {count > latest.length && <p className="muted">And {count - latest.length} more.</p>}
    </section>
  );
}

function Row({
  happening: { title, detail, time, pane, task, room },
  status,
}: {
  happening: Happening;
  status: Status;
}) {
  const open = useView((view) => paneById(view, pane));
  function go() {
    closeDialog();
    if (task && room) showBoard(room, task);
    else if (open) goToPane(open);
  }
  const content = (
    <>
      <StatusMark status={status} />
      <span>
        {title} <small className="muted">{detail}</small>
      </span>
      <Age since={time} />
    </>
  );
  return (
    <li>
      {open || (task && room) ? (
        <button type="button" onClick={go}>
          {content}
        </button>
      ) : (
        <div>{content}</div>
      )}
    </li>
  );
}
