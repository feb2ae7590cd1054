import { Ellipsis } from "lucide-react";
import { useRef, type ReactNode } from "react";
import type { Action } from "../../../actions/action";
import { Button, IconButton } from "../../../ui/Button";
import { openMenu } from "../../../ui/Menu";
import { openKeys } from "../dialogs/KeysDialog";
import { runByKey, useKeys } from "../useKeys";

/** The keys of the actions that are worth a button. The others are in the menu. */
const WITH_BUTTON = ["R", "G", "S", "V"];

interface Props {
  /** The start of the bar, which says what is shown. */
  heading: ReactNode;
  actions: Action[][];
  /** The main button, if there is one. */
  children?: ReactNode;
}

/** The top of a task's view, with its actions as buttons, as a menu and as keys. */
export function TaskBar({ heading, actions, children }: Props) {
  const page = useRef<HTMLElement>(null);
  useKeys(page, (event) => runByKey(event, [...actions.flat(), { key: "?", run: openKeys }]));
  const buttons = actions.flat().filter(({ key }) => WITH_BUTTON.includes(key ?? ""));
  return (
    <header className="task-bar" ref={(bar) => void (page.current = bar?.parentElement ?? null)}>
      {heading}
      <div className="task-buttons">
        <IconButton
          icon={Ellipsis}
          label="Actions for this task"
          aria-haspopup="menu"
          onClick={(event) => openMenu(event, "Actions", actions)}
        />
        {buttons.map(({ key, title, icon: Icon, run }) => (
          <Button key={key} title={`${title} (${key ?? ""})`} data-key={key} onClick={run}>
            <Icon /> <span>{title}</span>
          </Button>
        ))}
        {children}
      </div>
    </header>
  );
}
