import "./counts.css";

/** The numbers of lines that were added and removed. */
export function Counts({ added, removed }: { added: number; removed: number }) {
  return (
    <span className="git-counts">
      {added > 0 && <ins>+{added}</ins>} {removed > 0 && <del>−{removed}</del>}
    </span>
  );
}
