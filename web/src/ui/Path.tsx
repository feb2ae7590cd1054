import { shortPath } from "../state/format";
import { useHome } from "../state/machine";

/** A path that loses its start when it does not fit, since its end tells more. */
export function Path({ path }: { path: string }) {
  const home = useHome();
  return (
    <span className="path clip muted" dir="rtl" title={path}>
      <bdi dir="ltr">{shortPath(path, home)}</bdi>
    </span>
  );
}
