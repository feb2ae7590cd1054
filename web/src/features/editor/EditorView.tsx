import "./editor.css";
import { useCallback, useEffect, useRef, type FocusEvent, type KeyboardEvent } from "react";
import { keyName } from "../../actions/keymap";
import type { PaneView } from "../../api/types";
import { attempt } from "../../state/notices";
import { useSocket } from "../../state/session";
import { focusSelected, paneById, useView, waitForView } from "../../state/view";
import { Button } from "../../ui/Button";
import { FIND_EVENT, LINE_EVENT } from "../../ui/keyboard";
import { belongsToIme, holdsMod, MOD } from "../../ui/platform";
import { FileProblem } from "./FileProblem";
import { useEditor } from "./useEditor";

/** A pane that edits one file. */
export function EditorView({ pane: { pane, target, line, unsaved } }: { pane: PaneView }) {
  const container = useRef<HTMLDivElement>(null);
  const { editor, state, cursor } = useEditor(container, pane, target ?? "");
  const file = editor?.file;
  const code = state.loaded ? editor?.code : undefined;
  const socket = useSocket();
  const fontSize = useView((view) => view.settings.app.font_size);

  // Another page may have edited or saved the text, and a lost connection may have left some of it unsent.
  useEffect(() => {
    if (socket) void file?.refresh();
  }, [file, socket, unsaved]);

  // Whoever names a line means the file as it is now.
  const showLine = useCallback(() => {
    if (code && line) void file?.refresh().then(() => code.goTo(line));
  }, [file, code, line]);
  useEffect(showLine, [showLine]);

  useEffect(() => {
    const element = container.current;
    if (!code || !element) return;
    if (document.activeElement === element) code.focus();
    const listening = new AbortController();
    element.addEventListener(FIND_EVENT, () => code.find(), { signal: listening.signal });
    element.addEventListener(LINE_EVENT, showLine, { signal: listening.signal });
    return () => listening.abort();
  }, [code, showLine]);

  async function saveAndClose() {
    if (!(await file?.saveAndClose())) return;
    await waitForView((view) => !paneById(view, pane));
    focusSelected();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (!holdsMod(event.nativeEvent) || event.altKey || event.shiftKey || belongsToIme(event.nativeEvent)) return;
    if (keyName(event.nativeEvent) === "S") void file?.save();
    else if (event.key === "Enter") attempt(saveAndClose());
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  const saveState = state.unsaved || state.onDisk ? "Unsaved" : "Saved";
  const crossesEdge = ({ currentTarget, relatedTarget }: FocusEvent) => !currentTarget.contains(relatedTarget);

  return (
    <div
      className="editor-view"
      onKeyDownCapture={onKeyDown}
      onFocus={(event) => {
        if (crossesEdge(event)) void file?.refresh();
      }}
      onBlur={(event) => {
        if (crossesEdge(event)) void file?.flush();
      }}
    >
      <FileProblem file={file} state={state} onChosen={() => container.current?.focus()} />
      <div
        ref={container}
        className="editor-paper"
        style={{ fontSize }}
        data-keyboard
        tabIndex={-1}
        onFocus={(event) => {
          if (event.target === event.currentTarget) code?.focus();
        }}
      />
      <div className="editor-bar">
        <span className="editor-facts muted">
          <span role="status">{code ? saveState : "Loading…"}</span>
          {code && (
            <button type="button" title="Go to line (Ctrl+G)" onClick={() => code.askForLine()}>
              Ln {cursor.line}, Col {cursor.column}
            </button>
          )}
          <span>{state.format}</span>
        </span>
        <Button
          title={`${MOD}+S`}
          disabled={!state.unsaved}
          onClick={() => {
            code?.focus();
            void file?.save();
          }}
        >
          Save
        </Button>
        <Button title={`${MOD}+Enter`} disabled={!code} onClick={() => attempt(saveAndClose())}>
          Save and close
        </Button>
      </div>
    </div>
  );
}
