// CodeMirror. Only this module and those it imports use it, so that it is loaded with the first editor.
import { defaultKeymap, history, historyKeymap, indentWithTab, insertNewlineKeepIndent } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit, LanguageDescription } from "@codemirror/language";
import { languages } from "@codemirror/language-data";
import { gotoLine, highlightSelectionMatches, openSearchPanel, search, searchKeymap } from "@codemirror/search";
import { Annotation, Compartment, EditorState, Transaction } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { fileName } from "../../state/format";
import type { EditorText } from "./openFile";
import { difference, indentOf } from "./text";
import { editorTheme } from "./theme";

export interface Cursor {
  line: number;
  column: number;
}

interface Listeners {
  onEdit: () => void;
  onCursor: (cursor: Cursor) => void;
}

const fromHost = Annotation.define<true>();

// A file with mixed line ends has its carriage returns in the text, and each one stays until it is deleted.
const keepingCarriageReturns = [
  EditorState.lineSeparator.of("\n"),
  EditorView.clipboardInputFilter.of((text, { doc }) =>
    doc.toString().includes("\r") ? text : text.replace(/\r\n?/g, "\n"),
  ),
  keymap.of([
    {
      key: "Enter",
      // The usual command would take one for trailing space, and remove it.
      run: (view) =>
        view.state.doc.lineAt(view.state.selection.main.to).text.endsWith("\r") && insertNewlineKeepIndent(view),
    },
  ]),
];

/** A CodeMirror editor for one file's text. */
export class CodeEditor implements EditorText {
  private readonly view: EditorView;
  private readonly language = new Compartment();
  private readonly indent = new Compartment();
  private filled = false;

  constructor(
    private readonly parent: HTMLElement,
    path: string,
    { onEdit, onCursor }: Listeners,
  ) {
    const name = fileName(path);
    const language = LanguageDescription.matchFilename(languages, name);
    this.view = new EditorView({
      extensions: [
        keepingCarriageReturns,
        EditorState.allowMultipleSelections.of(true),
        EditorView.contentAttributes.of({ "aria-label": name, tabindex: "0" }),
        !language || language.name === "Markdown" ? EditorView.lineWrapping : [],
        [lineNumbers(), highlightActiveLine(), highlightActiveLineGutter(), highlightSpecialChars(), drawSelection()],
        [history(), indentOnInput(), bracketMatching(), search({ top: true }), highlightSelectionMatches()],
        keymap.of([
          { key: "Ctrl-g", run: gotoLine },
          ...defaultKeymap,
          ...searchKeymap,
          ...historyKeymap,
          indentWithTab,
        ]),
        [editorTheme, this.language.of([]), this.indent.of([])],
        EditorView.updateListener.of(({ state, transactions, docChanged, selectionSet }) => {
          if (transactions.some((change) => change.docChanged && !change.annotation(fromHost))) onEdit();
          if (!docChanged && !selectionSet) return;
          const line = state.doc.lineAt(state.selection.main.head);
          onCursor({ line: line.number, column: state.selection.main.head - line.from + 1 });
        }),
      ],
    });
    language?.load().then(
      (support) => this.view.dispatch({ effects: this.language.reconfigure(support) }),
      () => undefined, // The text is as good without colours.
    );
  }

  read() {
    return this.view.state.doc.toString();
  }

  /** Shows other text, and can be undone. Only what differs changes, so the cursor and the scroll position stay. */
  replace(text: string) {
    if (this.filled && text === this.read()) return;
    this.view.dispatch({
      changes: difference(this.read(), text),
      effects: this.indent.reconfigure(indentUnit.of(indentOf(text))),
      annotations: [fromHost.of(true), Transaction.addToHistory.of(this.filled)],
    });
    // Not sooner: what was typed into an editor that is still empty would replace the file.
    if (!this.filled) this.parent.append(this.view.dom);
    this.filled = true;
  }

  goTo(line: number) {
    const { doc } = this.view.state;
    const { from } = doc.line(Math.max(1, Math.min(line, doc.lines)));
    this.view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
  }

  askForLine() {
    gotoLine(this.view);
  }

  find() {
    openSearchPanel(this.view);
  }

  focus() {
    this.view.focus();
  }

  dispose() {
    this.view.destroy();
  }
}
