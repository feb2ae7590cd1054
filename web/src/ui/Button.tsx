// The page's two buttons: one with words, and one with only an icon.
import "./button.css";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

type Props = Omit<ComponentProps<"button">, "className">;

export function Button({ kind = "plain", ...props }: Props & { kind?: "plain" | "primary" | "danger" }) {
  return <button type="button" className="button" data-kind={kind} {...props} />;
}

export function IconButton({ icon: Icon, label, ...props }: Props & { icon: LucideIcon; label: string }) {
  return (
    <button type="button" className="icon-button" aria-label={label} title={label} {...props}>
      <Icon />
    </button>
  );
}
