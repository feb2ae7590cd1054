import { useEffect, useState } from "react";
import { call } from "../../api/http";
import type { PaneView } from "../../api/types";

interface Sent {
  turn: number;
  message: string;
}

const LOSS_WORDS: Record<string, string> = { cancelled: "was not sent", unconfirmed: "may not have arrived" };

/** Notices when a message's turn ends without the agent having taken it, so that its text is not lost. */
export function useLostMessage({ prompts }: PaneView) {
  const [sent, setSent] = useState<Sent[]>([]);
  const [lost, setLost] = useState<(Sent & { sentence: string })[]>([]);

  useEffect(() => {
    const gone = sent.find(({ turn }) => !prompts.some((open) => open.turn === turn));
    if (!gone) return;
    let current = true;
    call("chat_sent", { turn: gone.turn }).then(
      (result) => {
        // One that has not ended is only missing from the host's state so far.
        if (!current || !result.ended) return;
        setSent((all) => all.filter((other) => other !== gone));
        const loss = LOSS_WORDS[result.status];
        if (loss) setLost((all) => [...all, { ...gone, sentence: `Your message ${loss}: ${result.reason}.` }]);
      },
      () => undefined,
    );
    return () => {
      current = false;
    };
  }, [sent, prompts]);

  return {
    lost: lost[0],
    forget: () => setLost((all) => all.slice(1)),
    watch: (turn: number, message: string) => setSent((all) => [...all, { turn, message }]),
  };
}
