// The colours and other options of xterm.js.
import type { ITerminalOptions, ITheme } from "@xterm/xterm";
import { isLight } from "../ui/hooks";

export const MAX_MATCHES = 1000;

export function matchColours() {
  const [match, active, border] = isLight() ? ["#fbeab8", "#f7cd6b", "#8f5200"] : ["#4a3d16", "#7a5200", "#f2b655"];
  return {
    matchBackground: match,
    matchOverviewRuler: match,
    activeMatchBackground: active,
    activeMatchBorder: border,
    activeMatchColorOverviewRuler: border,
  };
}

// The host reports the same foreground and background to programs that ask.
const DARK: ITheme = {
  foreground: "#e5e5e5",
  background: "#0f1115",
  cursor: "#e5e5e5",
  cursorAccent: "#0f1115",
  selectionBackground: "#8b93ff55",
  black: "#282c34",
  red: "#f0717b",
  green: "#7fcf8e",
  yellow: "#e5c07b",
  blue: "#6cabf5",
  magenta: "#c792ea",
  cyan: "#5fc4d0",
  white: "#c9ccd3",
  brightBlack: "#757c8a",
  brightRed: "#ff959c",
  brightGreen: "#a1e6ad",
  brightYellow: "#f5d99b",
  brightBlue: "#94c4ff",
  brightMagenta: "#ddb3f7",
  brightCyan: "#8adce6",
  brightWhite: "#ffffff",
};
const LIGHT: ITheme = {
  foreground: "#1d2029",
  background: "#ffffff",
  cursor: "#1d2029",
  cursorAccent: "#ffffff",
  selectionBackground: "#535bd840",
  black: "#1d2029",
  red: "#c4262e",
  green: "#18773a",
  yellow: "#8f6200",
  blue: "#175cba",
  magenta: "#8b3dc2",
  cyan: "#0e7480",
  white: "#d5d8de",
  brightBlack: "#666d7b",
  brightRed: "#d9363e",
  brightGreen: "#1f8743",
  brightYellow: "#9c6d00",
  brightBlue: "#2a70d6",
  brightMagenta: "#9c4fd4",
  brightCyan: "#12818e",
  brightWhite: "#ffffff",
};

/**
 * Returns the options of a theme. Many programs take the background for dark without asking, so on white, pale text is
 * darkened until it is legible. One that did ask while it was white goes on painting for white, so after that the dark
 * theme needs the same care.
 */
export const themeOptions = (light: boolean, everLight = false) => ({
  theme: light ? LIGHT : DARK,
  minimumContrastRatio: light || everLight ? 4.5 : 1,
});

export function terminalOptions(): ITerminalOptions {
  return {
    allowProposedApi: true, // for the Unicode widths and the marks on search results
    fontFamily: getComputedStyle(document.documentElement).getPropertyValue("--mono"),
    macOptionClickForcesSelection: true,
    scrollback: 10_000,
    ...themeOptions(isLight()),
  };
}
