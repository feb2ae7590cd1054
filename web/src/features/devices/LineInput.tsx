import { ArrowUp } from "lucide-react";
import { useState, type SubmitEvent } from "react";
import { Button } from "../../ui/Button";
import { literalInput, Problem, useRequest } from "../../ui/form";
import { keepFocus } from "../../ui/keyboard";

interface Props {
  label: string;
  onSend: (text: string) => Promise<unknown>;
}

/** A line for a terminal. The text stays until the host has taken it. */
export function LineInput({ label, onSend }: Props) {
  const [text, setText] = useState("");
  const { busy, problem, send } = useRequest();
  const ready = text.trim() !== "" && !busy;
  function submit(event: SubmitEvent) {
    event.preventDefault();
    const forget = () => setText((now) => (now.startsWith(text) ? now.slice(text.length) : now));
    if (ready) send(() => onSend(text).then(forget));
  }
  return (
    <>
      <Problem text={problem} />
      <form className="line-input" onSubmit={submit} autoComplete="off">
        <input
          aria-label={label}
          placeholder={label}
          enterKeyHint="send"
          value={text}
          onChange={({ target }) => setText(target.value)}
          {...literalInput}
        />
        <Button kind="primary" type="submit" aria-label="Send" disabled={!ready} onMouseDown={keepFocus}>
          <ArrowUp />
        </Button>
      </form>
    </>
  );
}
