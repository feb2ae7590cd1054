// The page has one menu, which opens wherever it is asked for. Fifty panes then cost no more than one.
import "./menu.css";
import * as Radix from "@radix-ui/react-dropdown-menu";
import type { MouseEvent } from "react";
import { flushSync } from "react-dom";
import { create } from "zustand";
import type { Action } from "../actions/action";
import { ActionLabel } from "./ActionLabel";
import { returnKeyboard } from "./keyboard";

interface Opened {
  at: { left: number; top: number };
  label: string;
  groups: Action[][];
}

const useMenu = create<Opened | null>(() => null);
const close = () => useMenu.setState(null, true);

/** Opens the menu: at the pointer for a right click, and otherwise under the element that was pressed. */
export function openMenu(event: MouseEvent, label: string, groups: Action[][]) {
  event.preventDefault();
  const { left, bottom } = event.currentTarget.getBoundingClientRect();
  const at = event.button === 2 ? { left: event.clientX, top: event.clientY } : { left, top: bottom };
  useMenu.setState({ at, label, groups }, true);
}

function choose({ run }: Action) {
  // While the menu is there, it would pull back the keyboard from wherever the action puts it.
  flushSync(close);
  run();
}

export function MenuHost() {
  const menu = useMenu();
  if (!menu) return null;
  return (
    <Radix.Root open onOpenChange={close}>
      <Radix.Trigger className="menu-anchor" style={menu.at} tabIndex={-1} aria-label={menu.label} />
      <Radix.Portal>
        <Radix.Content
          className="menu floating"
          align="start"
          sideOffset={2}
          collisionPadding={8}
          loop
          onCloseAutoFocus={returnKeyboard}
        >
          {menu.groups.map((actions, index) => (
            <Radix.Group key={index}>
              {actions.map((action) => (
                <Radix.Item
                  key={action.title}
                  className="menu-item"
                  onSelect={(event) => {
                    event.preventDefault();
                    // Radix calls this from inside a flush of its own, where another is not allowed.
                    queueMicrotask(() => choose(action));
                  }}
                >
                  <ActionLabel action={action} />
                </Radix.Item>
              ))}
            </Radix.Group>
          ))}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
