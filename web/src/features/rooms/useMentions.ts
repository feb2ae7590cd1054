import { useState, type KeyboardEvent, type RefObject } from "react";
import { flushSync } from "react-dom";

const PARTIAL_MENTION = /(?<![\w@])@([^\s@]*)$/;
const MAX_OFFERED = 8;

/** Completes the @name that ends at a text area's caret. */
export function useMentions(
  box: RefObject<HTMLTextAreaElement | null>,
  handles: string[],
  write: (text: string) => void,
) {
  const [typed, setTyped] = useState<string>();
  const [step, setStep] = useState(0);
  const wanted = typed?.toLowerCase();
  const offered = handles
    .filter((handle) => wanted !== undefined && handle.toLowerCase().includes(wanted))
    .slice(0, MAX_OFFERED);
  const index = ((step % offered.length) + offered.length) % offered.length;
  const close = () => setTyped(undefined);

  function update({ value, selectionStart }: HTMLTextAreaElement) {
    setTyped(PARTIAL_MENTION.exec(value.slice(Math.max(0, selectionStart - 80), selectionStart))?.[1]);
    setStep(0);
  }

  function choose(handle: string) {
    if (!box.current) return;
    const { value, selectionStart } = box.current;
    const before = `${value.slice(0, selectionStart - (typed?.length ?? 0))}${handle} `;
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

  return { offered, index, update, choose, handleKey, close };
}
