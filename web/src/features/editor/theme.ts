// CodeMirror in the app's colours. They are all variables, so one theme serves for light and dark.
import "./colours.css";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const tint = (colour: string, percent: number) => `color-mix(in srgb, var(${colour}) ${percent}%, transparent)`;
const control = { border: "1px solid var(--line-strong)", borderRadius: "var(--radius)", fontSize: "12px" };

const frameTheme = EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.5" },
  ".cm-cursor": { borderLeft: "2px solid var(--text)" },
  ".cm-gutters": { border: "0", background: "var(--terminal)", color: "var(--muted)" },
  ".cm-lineNumbers .cm-gutterElement": { padding: "0 10px 0 12px" },
  ".cm-activeLine, .cm-activeLineGutter": { background: tint("--text", 5) },
  ".cm-activeLineGutter": { color: "var(--text)" },
  ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": {
    background: tint("--accent", 30),
  },
  ".cm-selectionMatch, &.cm-focused .cm-matchingBracket": { background: tint("--accent", 18) },
  ".cm-searchMatch": { background: tint("--blocked", 22) },
  ".cm-searchMatch-selected": { outline: "1px solid var(--blocked)" },
  ".cm-specialChar": { color: "var(--muted)" },
  ".cm-panels": { borderColor: "var(--line)", background: "var(--surface)", color: "var(--text)", fontSize: "12px" },
  ".cm-panel.cm-search label, .cm-dialog label": { fontSize: "12px" },
  ".cm-panel input[type=checkbox]": { accentColor: "var(--accent)", verticalAlign: "middle" },
  ".cm-panel [name=close], .cm-dialog-close": { width: "24px", height: "24px", textAlign: "center" },
  ".cm-textfield": { ...control, background: "var(--terminal)", padding: "3px 8px" },
  ".cm-button, .cm-button:active": { ...control, background: "var(--raised)", padding: "3px 10px" },
});

export const syntax = HighlightStyle.define([
  { tag: [tags.keyword, tags.modifier], color: "var(--code-keyword)" },
  { tag: [tags.string, tags.regexp, tags.inserted], color: "var(--code-string)" },
  { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.escape], color: "var(--code-constant)" },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName), tags.link], color: "var(--code-name)" },
  { tag: [tags.definition(tags.propertyName), tags.attributeName, tags.tagName], color: "var(--code-name)" },
  { tag: [tags.typeName, tags.className, tags.namespace], color: "var(--code-type)" },
  { tag: [tags.comment, tags.meta], color: "var(--muted)" },
  { tag: [tags.deleted, tags.invalid], color: "var(--failed)" },
  { tag: [tags.heading, tags.strong], fontWeight: "600" },
  { tag: tags.emphasis, fontStyle: "italic" },
]);

const phrases = EditorState.phrases.of({
  next: "Next",
  previous: "Previous",
  all: "All",
  replace: "Replace",
  "replace all": "Replace all",
  "match case": "Match case",
  regexp: "Regular expression",
  "by word": "Whole word",
  go: "Go",
});

export const editorTheme = [frameTheme, phrases, syntaxHighlighting(syntax)];
