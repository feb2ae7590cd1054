import { useEffect, useState } from "react";
import { call } from "../api/http";
import type { Tools } from "../api/types";
import { attempt } from "./notices";
import { useSocket } from "./session";

/** A tool's latest answer. It is asked again whenever `revision` or the connection changes. */
export function useAnswer<Name extends keyof Tools>(name: Name, args: Tools[Name]["args"], revision: number) {
  const [latest, setLatest] = useState<{ asked: number; answer: Tools[Name]["result"] }>();
  const socket = useSocket();
  const question = JSON.stringify(args);
  useEffect(() => {
    if (!socket) return;
    const asked = performance.now();
    // Answers can overtake one another. Dropping all but the last would show nothing while changes keep coming.
    const keep = (answer: Tools[Name]["result"]) =>
      setLatest((other) => (other && other.asked > asked ? other : { asked, answer }));
    attempt(call(name, JSON.parse(question) as typeof args).then(keep));
  }, [name, question, revision, socket]);
  return latest?.answer;
}
