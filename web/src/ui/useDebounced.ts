import { useEffect, useState } from "react";

/** Returns the last `value` that stayed the same for `ms`. */
export function useDebounced<Value>(value: Value, ms: number) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), ms);
    return () => clearTimeout(timer);
  }, [value, ms]);
  return settled;
}
