// The controls that forms are made of.
import "./form.css";
import * as Radio from "@radix-ui/react-radio-group";
import { Minus, Plus } from "lucide-react";
import { useState, type ReactNode } from "react";
import { errorMessage } from "../api/http";
import { IconButton } from "./Button";

/** Props for an input that holds a name, a path or flags rather than prose. */
export const literalInput = { spellCheck: false, autoCapitalize: "off", autoCorrect: "off" };

/** Runs a form's requests, and keeps the last one's failure. */
export function useRequest() {
  const [state, setState] = useState<{ busy: boolean; problem?: string }>({ busy: false });
  function send(request: () => Promise<unknown>) {
    setState({ busy: true });
    request().then(
      () => setState({ busy: false }),
      (error: unknown) => setState({ busy: false, problem: errorMessage(error) }),
    );
  }
  return { ...state, send };
}

export function Problem({ text }: { text?: string }) {
  return (
    text && (
      <p className="problem" role="alert">
        {text}
      </p>
    )
  );
}

/** Labels the input or textarea inside it. */
export function Field({ label, children }: { label: string; children: ReactNode }) {
  return (
    <label className="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

export function Choices(props: {
  label: string;
  value: string;
  onChange: (value: string) => void;
  children: ReactNode;
}) {
  return (
    <Radio.Root className="choices" aria-label={props.label} value={props.value} onValueChange={props.onChange}>
      {props.children}
    </Radio.Root>
  );
}

export function Choice(props: { value: string; label: string; disabled?: boolean; children?: ReactNode }) {
  return (
    <label className="choice">
      <Radio.Item value={props.value} disabled={props.disabled} aria-label={props.label} />
      <span>{props.label}</span>
      <small className="muted">{props.children}</small>
    </label>
  );
}

/** A few short choices side by side. */
export function Segments<Value extends string>(props: {
  label: string;
  options: Value[];
  /** The chosen option, if there is one. */
  value: NoInfer<Value> | undefined;
  onChange: (value: Value) => void;
}) {
  return (
    <Radio.Root
      className="segments"
      aria-label={props.label}
      value={props.value ?? ""}
      onValueChange={(value) => props.onChange(value as Value)}
    >
      {props.options.map((option) => (
        <Radio.Item key={option} value={option}>
          {option}
        </Radio.Item>
      ))}
    </Radio.Root>
  );
}

export function Switch({ label, on, onChange }: { label: string; on: boolean; onChange: (on: boolean) => void }) {
  return (
    <button
      type="button"
      className="switch"
      role="switch"
      aria-label={label}
      aria-checked={on}
      onClick={() => onChange(!on)}
    />
  );
}

export function Stepper(props: {
  label: string;
  value: number;
  min: number;
  max: number;
  onChange: (value: number) => void;
}) {
  const { label, value, min, max, onChange } = props;
  // Not `disabled`, which would drop the keyboard on reaching the limit.
  const towards = (next: number) =>
    next < min || next > max ? { "aria-disabled": true } : { onClick: () => onChange(next) };
  return (
    <span className="stepper" role="group" aria-label={label}>
      <IconButton icon={Minus} label="Decrease" {...towards(value - 1)} />
      <span aria-live="polite">{value}</span>
      <IconButton icon={Plus} label="Increase" {...towards(value + 1)} />
    </span>
  );
}
