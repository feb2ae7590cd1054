import type { Action } from "../actions/action";
import { shortcutOf } from "../actions/keymap";

/** The inside of an action's row, in a menu or the palette. */
export function ActionLabel({ action: { id, key, icon: Icon, title, detail } }: { action: Action }) {
  return (
    <>
      <Icon />
      <span className="clip">{title}</span>
      <span className="menu-detail clip muted">{detail}</span>
      {key && <kbd className="if-wide">{key}</kbd>}
      {id && (
        <span className="shortcut if-wide">
          {shortcutOf(id).map((press) => (
            <kbd key={press}>{press}</kbd>
          ))}
        </span>
      )}
    </>
  );
}
