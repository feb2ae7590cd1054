import type { Preview } from "../../api/types";
import { Field, literalInput, Segments } from "../../ui/form";
import { LabelledSwitch } from "../landing/LandingChoices";
import type { Edits } from "./edits";
import { FIX_LABEL, FIX_SENTENCE } from "./wording";

// As in covey/features/pull_requests/opening/description.py.
const MAX_TITLE = 240;

interface Props {
  edits: Edits;
  /** The preview, or until that comes, what is known of the pull request. */
  proposed: Partial<Preview>;
  /** Whether the pull request exists already. */
  exists: boolean;
  wasFixing: boolean;
  /** Whether a push is under way. The fields stay, so that the keyboard does. */
  busy: boolean;
  onEdit: (change: Edits) => void;
}

/** The dialog's fields. Each shows what the host proposes, until the person changes it. */
export function Fields({ edits, proposed, exists, wasFixing, busy, onEdit }: Props) {
  const bound = (name: "title" | "body" | "message" | "check" | "base" | "branch", usual?: string | null) => ({
    value: edits[name] ?? usual ?? "",
    readOnly: busy,
    onChange: (event: { target: { value: string } }) => onEdit({ [name]: event.target.value }),
  });
  return (
    <>
      <Field label="Title">
        <input {...bound("title", proposed.title)} placeholder={proposed.title} maxLength={MAX_TITLE} />
      </Field>
      <Field label={exists ? "New body" : "Body"}>
        <textarea
          {...bound("body", proposed.body)}
          rows={exists || busy ? 2 : 6}
          placeholder={exists ? "Leave this empty to keep the body that it has." : undefined}
        />
      </Field>
      {exists && !!proposed.uncommitted?.length && (
        <Field label="Commit message">
          <input {...bound("message")} placeholder="Optional" />
        </Field>
      )}
      <div className="pull-route">
        <Field label="Push to branch">
          <input {...bound("branch", proposed.branch)} placeholder={proposed.branch} {...literalInput} />
        </Field>
        <Field label="Merge into">
          <input {...bound("base", proposed.base)} placeholder={proposed.base} {...literalInput} />
        </Field>
        <Field label="Check">
          <input
            {...bound("check", proposed.check)}
            placeholder={"check" in proposed ? "None runs" : undefined}
            {...literalInput}
          />
        </Field>
      </div>
      {!busy && (
        <div className="pull-choices">
          <LabelledSwitch label={FIX_LABEL} on={edits.fix ?? wasFixing} onChange={(fix) => onEdit({ fix })} />
          <Segments
            label="State"
            options={["ready for review", "draft"]}
            value={(edits.isDraft ?? proposed.draft) ? "draft" : "ready for review"}
            onChange={(state) => onEdit({ isDraft: state === "draft" })}
          />
          <small className="muted">{FIX_SENTENCE}</small>
        </div>
      )}
    </>
  );
}
