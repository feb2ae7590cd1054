import { useState, type KeyboardEvent, type RefObject } from "react";
import { flushSync } from "react-dom";

const BEGUN = /(?<![\w@])@([^\s@]*)$/;
const MOST = 8;

/** Completes the @name that ends at a text area's caret. */
export function useMentions(
  box: RefObject<HTMLTextAreaElement | null>,
  handles: string[],
  write: (text: string) => void,
) {
  const [begun, setBegun] = useState<string>();
  const [step, setStep] = useState(0);
  const wanted = begun?.toLowerCase();
  const offered = handles
    .filter((handle) => wanted !== undefined && handle.toLowerCase().includes(wanted))
    .slice(0, MOST);
  const index = ((step % offered.length) + offered.length) % offered.length;
  const close = () => setBegun(undefined);

  function update({ value, selectionStart }: HTMLTextAreaElement) {
    setBegun(BEGUN.exec(value.slice(Math.max(0, selectionStart - 80), selectionStart))?.[1]);
    setStep(0);
  }

  function choose(handle: string) {
    if (!box.current) return;
    const { value, selectionStart } = box.current;
    const before = `${value.slice(0, selectionStart - (begun?.length ?? 0))}${handle} `;
    flushSync(() => write(before + value.slice(selectionStart).replace(/^ /, "")));
    box.current.setSelectionRange(before.length, before.length);
    close();
  }

  /** Handles a key that is meant for the list, and returns whether it was one. */
  function handleKey({ key, shiftKey }: KeyboardEvent) {
    const handle = offered[index];
    if (handle === undefined) return false;
    if (key === "ArrowDown" || key === "ArrowUp") setStep(step + (key === "ArrowUp" ? -1 : 1));
    else if ((key === "Enter" || key === "Tab") && !shiftKey) choose(handle);
    else if (key === "Escape") close();
    else {
      if (/^(Arrow|Home|End|Page)/.test(key)) close();
      return false;
    }
    return true;
  }

  return { offered, index, look: update, choose, takes: handleKey, close };
}
