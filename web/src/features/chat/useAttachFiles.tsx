// Attaching files to a message, by dropping, pasting or choosing them.
import { Paperclip } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState, type RefObject } from "react";
import { errorMessage, upload } from "../../api/http";
import { IconButton } from "../../ui/Button";
import { pastedFiles, takeDrops } from "../../ui/files";

/** Uploads what is dropped or pasted in `area`, or given to `attach`, and hands each copy's path to `add`. */
export function useAttachFiles(
  area: RefObject<HTMLElement | null>,
  add: (path: string) => void,
  setProblem: (problem?: string) => void,
) {
  const [uploads, setUploads] = useState(0);
  async function attach(chosen: File[]) {
    setProblem(undefined);
    setUploads((count) => count + 1);
    for (const file of chosen) {
      try {
        add((await upload(file)).path);
      } catch (error) {
        setProblem(errorMessage(error));
      }
    }
    setUploads((count) => count - 1);
  }
  const take = useEffectEvent((files: File[]) => void attach(files));
  useEffect(() => {
    if (!area.current) return;
    const life = new AbortController();
    function onPaste(event: ClipboardEvent) {
      const files = event.clipboardData ? pastedFiles(event.clipboardData) : [];
      if (files.length === 0) return;
      event.preventDefault();
      take(files);
    }
    area.current.addEventListener("paste", onPaste, { signal: life.signal });
    takeDrops(area.current, life.signal, (files) => take(files));
    return () => life.abort();
  }, [area]);

  return { uploading: uploads > 0, attach };
}

export function AttachButton({ attach }: { attach: (files: File[]) => Promise<void> }) {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton icon={Paperclip} label="Attach files" onClick={() => picker.current?.click()} />
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          void attach([...(target.files ?? [])]);
          target.value = "";
        }}
      />
    </>
  );
}
