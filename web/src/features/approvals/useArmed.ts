import { useEffect, useState } from "react";

// A click this soon was aimed at whatever was there before.
const ARMING_MS = 400;

/** Returns whether buttons may be pressed yet. That is false for a first moment, and again when `subject` changes. */
export function useArmed(subject: unknown) {
  const [armedFor, setArmedFor] = useState<{ subject: unknown }>();
  useEffect(() => {
    const timer = setTimeout(() => setArmedFor({ subject }), ARMING_MS);
    return () => {
      clearTimeout(timer);
      setArmedFor(undefined);
    };
  }, [subject]);
  return armedFor !== undefined && armedFor.subject === subject;
}
