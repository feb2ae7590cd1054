// The titled lists and rows that settings sections are made of.
import type { ReactNode } from "react";

export function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section className="settings-section">
      <h3 className="caption">{title}</h3>
      <ul>{children}</ul>
    </section>
  );
}

export function Row({ label, note, children }: { label: ReactNode; note?: string; children?: ReactNode }) {
  return (
    <li>
      <span>
        {label}
        {note && <small>{note}</small>}
      </span>
      {children}
    </li>
  );
}
