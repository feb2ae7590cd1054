import { useEffect, useState, type RefObject } from "react";
import type { CodeEditor, Cursor } from "./codeEditor";
import { OpenFile, type FileState } from "./openFile";
import { keepUnsent, takeUnsent } from "./unsent";

interface Editor {
  code: CodeEditor;
  file: OpenFile;
}

const NOT_LOADED = "The editor could not be loaded. Reload the page.";

/** Loads CodeMirror into an element, and joins it to a pane's file. */
export function useEditor(element: RefObject<HTMLElement | null>, pane: number, path: string) {
  const [editor, setEditor] = useState<Editor>();
  const [state, setState] = useState<FileState>({ loaded: false, unsaved: false });
  const [cursor, setCursor] = useState<Cursor>({ line: 1, column: 1 });

  useEffect(() => {
    const life = new AbortController();
    const { signal } = life;
    import("./codeEditor").then(
      ({ CodeEditor }) => {
        if (signal.aborted || !element.current) return;
        const code: CodeEditor = new CodeEditor(element.current, path, {
          onEdit: () => file.edited(),
          onCursor: setCursor,
        });
        const key = `covey.unsent ${pane} ${path}`;
        const file = new OpenFile(pane, code, setState, takeUnsent(key));
        const beforeUnload = (event: Event) => {
          if (file.hasUnsentEdits) event.preventDefault();
          void file.flush();
        };
        const onPageHide = () => {
          if (file.unsent) keepUnsent(key, file.unsent);
        };
        addEventListener("beforeunload", beforeUnload, { signal });
        addEventListener("pagehide", onPageHide, { signal });
        addEventListener("pageshow", () => takeUnsent(key), { signal }); // The Back button has revived this very page.
        signal.addEventListener("abort", () => void file.flush().then(() => code.dispose()));
        setEditor({ code, file });
      },
      () => setState({ loaded: false, unsaved: false, problem: NOT_LOADED }),
    );
    return () => life.abort();
  }, [element, pane, path]);

  return { editor, state, cursor };
}
