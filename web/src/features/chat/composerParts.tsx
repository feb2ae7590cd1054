// What the message boxes of a chat and of a room have in common.
import { ArrowUp, X } from "lucide-react";
import type { ReactNode } from "react";
import { fileName } from "../../state/format";
import { Button, IconButton } from "../../ui/Button";
import { keepFocus } from "../../ui/keyboard";
import { Attachment } from "./Attachment";

interface Props {
  files: string[];
  uploading: boolean;
  onChange: (files: string[]) => void;
  /** Whatever else goes with the message. */
  children?: ReactNode;
}

export function AttachmentList({ files, uploading, onChange, children }: Props) {
  if (files.length === 0 && !uploading && !children) return null;
  const remove = (path: string) => () => onChange(files.filter((other) => other !== path));
  return (
    <div className="attachments">
      {children}
      {files.map((path) => (
        <Attachment key={path} path={path}>
          <IconButton icon={X} label={`Remove ${fileName(path)}`} onClick={remove(path)} />
        </Attachment>
      ))}
      {uploading && <span className="muted">Attaching…</span>}
    </div>
  );
}

export function SendButton(props: { disabled: boolean; onClick: () => void }) {
  return (
    <Button kind="primary" aria-label="Send" title="Send (Enter)" onMouseDown={keepFocus} {...props}>
      <ArrowUp />
    </Button>
  );
}

const MOST_ROWS = 8;

/** Returns the rows that a text needs, for a browser that cannot fit a text area to its text. */
export const rowsFor = (text: string) => text.split("\n", MOST_ROWS).length;
