import type { Preview } from "../../api/types";
import { counted, revealHidden } from "../../state/format";

const SHOWN_AT_ONCE = 5;

/** What a push would publish, and what it would take off the branch. */
export function Contents({ preview }: { preview: Preview }) {
  const { commits, more_commits, uncommitted, more_uncommitted, replaced } = preview;
  return (
    <section className="pull-contents" aria-label="What is pushed">
      <p className="muted">
        To {preview.remote} ({preview.remote_url}), for {preview.repository}.
        {preview.task !== null && ` Its merge closes task #${preview.task}.`}
        {!preview.has_news && " There is nothing new to push."}
      </p>
      <Listing noun="commit" purpose="to push" items={commits} more={more_commits} />
      <Listing noun="file" purpose="to commit and push" items={uncommitted} more={more_uncommitted} />
      <Listing noun="earlier commit" purpose="of yours that this takes off the branch" items={replaced} warns />
    </section>
  );
}

function Listing(props: { noun: string; purpose: string; items: string[]; more?: number; warns?: boolean }) {
  const { noun, purpose, items, more = 0, warns } = props;
  if (items.length === 0) return null;
  return (
    <details open={warns || items.length <= SHOWN_AT_ONCE}>
      <summary className={warns ? "git-warning" : undefined}>
        {counted(items.length + more, noun)} {purpose}
      </summary>
      <ul>
        {items.map((item, index) => (
          <li key={index}>{revealHidden(item)}</li>
        ))}
        {more > 0 && <li>and {more} more</li>}
      </ul>
    </details>
  );
}
