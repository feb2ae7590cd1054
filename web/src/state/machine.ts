// The machine that the person is working on. Null is this one.
import { useEffect, useMemo } from "react";
import { create } from "zustand";
import { setMachineInView } from "../api/machine";
import { useScreen } from "./device";
import { currentWorkspace, paneById, useView, type View } from "./view";

/** A dialog's choice, which counts for as long as the dialog is open. */
const useChosen = create<{ chosen?: string | null }>(() => ({}));

/** Returns the machine of the pane or room that a paired device shows, whatever the current workspace is. */
function onScreen(view: View) {
  const { pane, room } = useScreen.getState();
  const name = view.rooms.find((one) => one.room === room)?.name;
  return paneById(view, pane)?.machine ?? view.machines.find((one) => name?.startsWith(`${one.name}:`))?.name;
}

const machineName = (view: View, chosen: string | null | undefined) =>
  chosen === undefined ? ((view.device ? onScreen(view) : currentWorkspace(view)?.machine) ?? null) : chosen;

export const machineNamed = (view: View, name: string | null | undefined) =>
  view.machines.find((machine) => machine.name === name);

export function followMachine() {
  setMachineInView(() => machineName(useView.getState(), useChosen.getState().chosen));
}

export function useMachineName() {
  const chosen = useChosen((state) => state.chosen);
  return useView((view) => machineName(view, chosen));
}

export function useMachine() {
  const name = useMachineName();
  return useView((view) => machineNamed(view, name));
}

/** Returns the state for a dialog that has a machine of its own. It begins with the one in view. */
export function useMachineChoice() {
  useEffect(() => {
    useChosen.setState({ chosen: machineName(useView.getState(), undefined) });
    return () => useChosen.setState({ chosen: undefined });
  }, []);
  return [useMachineName(), (chosen: string | null) => useChosen.setState({ chosen })] as const;
}

/** Returns the agents of the machine in view. Another machine says only which it has; the rest is this one's. */
export function useAgents() {
  const agents = useView((view) => view.agents);
  const has = useMachine()?.installed;
  return useMemo(
    () => (has ? agents.map((one) => ({ ...one, installed: has.includes(one.agent) })) : agents),
    [agents, has],
  );
}

export function useHome() {
  const here = useView((view) => view.home);
  return useMachine()?.home ?? here;
}
