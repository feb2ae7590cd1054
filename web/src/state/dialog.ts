// The one dialog that is open, if any.
import { createElement, type ComponentType, type ReactElement } from "react";
import { create } from "zustand";

export const useDialog = create<{ open?: ReactElement }>(() => ({}));

/** Shows a dialog in place of the one that is open. */
export function openDialog<Props extends object>(component: ComponentType<Props>, props: NoInfer<Props>) {
  useDialog.setState({ open: createElement(component, props) });
}

export const closeDialog = () => useDialog.setState({ open: undefined });

/** Returns the props of the open dialog, if it is this component. */
export function openedWith<Props>(component: ComponentType<Props>) {
  const { open } = useDialog.getState();
  return open?.type === component ? (open.props as Props) : undefined;
}

export function DialogHost() {
  return useDialog(({ open }) => open);
}
