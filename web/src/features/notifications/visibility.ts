// Telling the host what the person can see.
import { useEffect } from "react";
import type { PaneView } from "../../api/types";
import { useSocket } from "../../state/session";
import { useAttentive, useLight, usePageVisible } from "../../ui/hooks";

const NO_PANES: number[] = [];

/** Tells the host what is in front of the person, so that it does not notify them of it, and in which theme. */
export function useReportView(tab?: number, panes = NO_PANES) {
  const socket = useSocket();
  const attentive = useAttentive();
  const visible = usePageVisible();
  const light = useLight();
  useEffect(
    () => socket?.send({ type: "looking", attentive, visible, tab: tab ?? null, panes, light }),
    [socket, attentive, visible, tab, panes, light],
  );
}

/** Clears a pane's "done" while the person is looking at it. */
export function useMarkSeen({ pane, unseen }: PaneView, inFront: boolean) {
  const socket = useSocket();
  const seen = useAttentive() && inFront && unseen;
  useEffect(() => {
    if (seen) socket?.send({ type: "seen", pane });
  }, [seen, socket, pane]);
}
