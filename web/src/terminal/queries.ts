import type { IFunctionIdentifier, Terminal } from "@xterm/xterm";

const CSI_QUERIES: IFunctionIdentifier[] = [
  { final: "c" }, // DA1
  { prefix: ">", final: "c" }, // DA2
  { prefix: "=", final: "c" }, // DA3
  { final: "n" }, // DSR, CPR
  { prefix: "?", final: "n" }, // DECDSR
  { intermediates: "$", final: "p" }, // DECRQM
  { prefix: "?", intermediates: "$", final: "p" },
  { prefix: ">", final: "q" }, // XTVERSION
  { prefix: "?", final: "u" }, // kitty keyboard flags
  { final: "t" }, // XTWINOPS: its other uses move or resize a window, which a pane may not do either
];
const DECRQSS: IFunctionIdentifier = { intermediates: "$", final: "q" };
export const COLOUR_OSCS = [4, 10, 11, 12];

/** Keeps xterm.js from answering a program's queries. The host does, and a second answer would be typed junk. */
export function ignoreQueries({ parser }: Terminal) {
  for (const query of CSI_QUERIES) parser.registerCsiHandler(query, () => true);
  parser.registerDcsHandler(DECRQSS, () => true);
  // The same sequences also set colours, and those must get through.
  for (const osc of COLOUR_OSCS) parser.registerOscHandler(osc, (data) => data.split(";").includes("?"));
}
