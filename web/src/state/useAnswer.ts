import { useEffect, useState } from "react";
import { call } from "../api/http";
import { serialQueue } from "../api/serialQueue";
import type { Tools } from "../api/types";
import { attempt } from "./notices";
import { useSocket } from "./session";

/** A tool's latest answer. It is asked again whenever `revision` or the connection changes. */
export function useAnswer<Name extends keyof Tools>(name: Name, args: Tools[Name]["args"], revision: number) {
  const [answer, setAnswer] = useState<Tools[Name]["result"]>();
  const [inOrder] = useState(serialQueue);
  const socket = useSocket();
  const question = JSON.stringify(args);
  useEffect(() => {
    if (!socket) return;
    // One call at a time, and the changes that come meanwhile share the next. Else they would pile up behind a slow one.
    let current = true;
    const ask = async () => current && setAnswer(await call(name, JSON.parse(question) as typeof args));
    attempt(inOrder(ask));
    return () => void (current = false);
  }, [name, question, revision, socket, inOrder]);
  return answer;
}
