// One file of a diff, with its heading.
import { ChevronDown, ChevronRight, FilePen } from "lucide-react";
import { memo, useEffect, useMemo, useRef, useState } from "react";
import { call } from "../../api/http";
import type { FileDiff, ReviewNote } from "../../api/types";
import { bytes, revealHidden } from "../../state/format";
import { attempt } from "../../state/notices";
import { uncoverPanes } from "../../state/panels";
import { Button, IconButton } from "../../ui/Button";
import { Counts } from "./Counts";
import { Hunks } from "./Hunks";
import type { DiffTarget } from "./state";

const LINE_HEIGHT = 18;
const KINDS: Record<string, string> = { 100644: "file", 100755: "executable", 120000: "link", 160000: "submodule" };

interface Props {
  target: DiffTarget;
  top: string;
  file: FileDiff;
  notes: ReviewNote[];
  split: boolean;
}

/** Returns whether an element has come near the screen. Files are drawn only then, so a long diff opens quickly. */
function useNearScreen() {
  const ref = useRef<HTMLElement>(null);
  const [near, setNear] = useState(false);
  useEffect(() => {
    if (!ref.current || near) return;
    const options = { root: ref.current.closest(".git-files"), rootMargin: "1000px" };
    const observer = new IntersectionObserver((seen) => setNear(seen.some((one) => one.isIntersecting)), options);
    observer.observe(ref.current);
    return () => observer.disconnect();
  }, [near]);
  return [ref, near] as const;
}

export const FileChange = memo(function FileChange({ target, top, file, notes, split }: Props) {
  const [ref, near] = useNearScreen();
  const [open, setOpen] = useState(true);
  const [asked, setAsked] = useState(false);
  const [fetched, setFetched] = useState<FileDiff>();
  const own = useMemo(() => notes.filter(({ path }) => path === file.path), [notes, file.path]);
  const large = file.omitted === "large";
  const shown = (large && fetched) || file;

  useEffect(() => {
    if (!asked || !large) return;
    let current = true;
    const request = target.attempt
      ? call("task diff", { ...target.attempt, file: file.path })
      : call("diff", { ...target, file: file.path });
    attempt(
      request.then(({ files }) => {
        if (current) setFetched(files[0]);
      }),
    );
    return () => void (current = false);
  }, [asked, large, target, file]);

  const edit = () =>
    attempt(call("open", { workspace: target.workspace, target: `${top}/${file.path}` }).then(uncoverPanes));
  const [before, after] = [file.old_mode, file.new_mode].map((mode) => KINDS[mode ?? ""]);
  const height = file.hunks.reduce((sum, { lines }) => sum + (lines.length + 1) * LINE_HEIGHT, 0);
  // The entries of a race change the same files, and regions would need names of their own.
  return (
    <section ref={ref} className="git-file" role={target.attempt && "group"} aria-label={file.path}>
      <header>
        <button type="button" aria-expanded={open} title={file.path} onClick={() => setOpen(!open)}>
          {open ? <ChevronDown /> : <ChevronRight />}
          <span className="clip">
            {file.old_path && <span className="muted">{revealHidden(file.old_path)} → </span>}
            {revealHidden(file.path)}
          </span>
        </button>
        {file.change !== "modified" && <small data-change={file.change}>{file.change}</small>}
        {before && after && before !== after && <small>{`${before} → ${after}`}</small>}
        <Counts added={file.added} removed={file.removed} />
        {!target.attempt && after && after !== "submodule" && !["binary", "huge"].includes(file.omitted ?? "") && (
          <IconButton icon={FilePen} label={`Open ${file.path}`} onClick={edit} />
        )}
      </header>
      {open && shown.omitted && (
        <p className="git-omitted muted">
          {{ binary: "A binary file", large: "A large change", huge: "Too large to show" }[shown.omitted]},{" "}
          {bytes(file.size)}
          {shown.omitted === "large" && (
            <Button aria-busy={asked} onClick={() => setAsked(true)}>
              Show it
            </Button>
          )}
        </p>
      )}
      {open && (near ? <Hunks target={target} file={shown} notes={own} split={split} /> : <div style={{ height }} />)}
    </section>
  );
});
