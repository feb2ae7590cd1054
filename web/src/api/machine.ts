// An id says which machine it is on. A path does not, so a call that has only a path goes to the machine in view.

/** The number of ids that each machine has, as in covey/api/numbering.py. */
export const IDS_PER_MACHINE = 10_000_000;

const PATHS = ["path", "cwd", "folder"];
const IDS = ["pane", "beside", "tab", "workspace"];

let inView: () => string | null = () => null;

export const machineInView = () => inView();

export function setMachineInView(source: () => string | null) {
  inView = source;
}

/** The machine to name in a call, if its arguments do not say. */
export function impliedMachine(args: object) {
  const given = Object.entries(args).flatMap(([name, value]) => (value === undefined ? [] : [name]));
  return PATHS.some((name) => given.includes(name)) && !IDS.some((name) => given.includes(name)) ? inView() : null;
}
