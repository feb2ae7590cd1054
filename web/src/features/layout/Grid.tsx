import "./grid.css";
import { Plus, SquareTerminal } from "lucide-react";
import { useEffect, useMemo, useRef, useState, type ReactNode } from "react";
import { run } from "../../actions/run";
import { call } from "../../api/http";
import type { TabView, WorkspaceView } from "../../api/types";
import { attempt } from "../../state/notices";
import { currentTab, isMaximised, useView } from "../../state/view";
import { Button } from "../../ui/Button";
import { Empty } from "../../ui/Empty";
import { useNarrow } from "../../ui/hooks";
import { rescueKeyboard } from "../../ui/keyboard";
import { useReportView } from "../notifications/visibility";
import { Pane } from "../panes/Pane";
import { Divider } from "./Divider";
import { arrange, WHOLE, withSizes } from "./geometry";
import { useCramped } from "./useCramped";

/** The tab's layout, with the person's resizing on top until the host has it too. */
function useResizable(tab: TabView | undefined) {
  const saved = tab?.layout ?? null;
  const [draft, setDraft] = useState<{ of: TabView["layout"]; layout: TabView["layout"] }>();
  const layout = draft?.of === saved ? draft.layout : saved;
  function resize(path: number[], sizes: number[], final: boolean) {
    setDraft({ of: saved, layout: layout && withSizes(layout, path, sizes) });
    if (!final || !tab) return;
    const request = call("resize", { tab: tab.tab, path, sizes });
    request.catch(() => setDraft(undefined));
    attempt(request);
  }
  return [layout, resize] as const;
}

/**
 * The panes of the current tab, with the dividers between them. Every pane of every workspace is a child of this one
 * element, placed by coordinates. Nested boxes would be simpler, but then a split or a move would rebuild terminals,
 * reload previews and lose an editor's history. Under a `cover` the panes are hidden, and keep their sizes.
 */
export function Grid({ workspace, cover }: { workspace: WorkspaceView; cover?: ReactNode }) {
  const panes = useView((view) => view.panes);
  const tab = useView(currentTab);
  const narrow = useNarrow();
  const element = useRef<HTMLDivElement>(null);
  const cramped = useCramped(element, tab?.layout ?? null);
  const alone = useView((view) => (narrow || cramped || isMaximised(view) ? view.selected : undefined));
  const [layout, resize] = useResizable(tab);
  const { rects, boundaries } = useMemo(() => arrange(alone ?? layout), [alone, layout]);
  const inTab = tab?.panes;
  const covered = Boolean(cover);
  const shown = useMemo(() => {
    if (covered) return [];
    return alone === undefined ? (inTab ?? []) : [alone];
  }, [covered, alone, inTab]);
  useReportView(covered ? undefined : tab?.tab, shown);
  useEffect(rescueKeyboard, [shown]);

  // A hidden pane keeps the room that it will have, so that showing it takes no new layout.
  const workspaces = useView((view) => view.workspaces);
  const hiddenRects = useMemo(
    () => new Map(workspaces.flatMap(({ tabs }) => tabs.flatMap(({ layout }) => [...arrange(layout).rects]))),
    [workspaces],
  );

  return (
    <div className="grid" ref={element}>
      {panes
        .filter(({ address, tab }) => !address || tab !== null)
        .toSorted((a, b) => a.pane - b.pane)
        .map((pane) => (
          <Pane
            key={pane.pane}
            pane={pane}
            shown={!covered && rects.has(pane.pane)}
            alone={rects.has(pane.pane) && rects.size === 1}
            {...(rects.get(pane.pane) ?? (narrow ? WHOLE : (hiddenRects.get(pane.pane) ?? WHOLE)))}
          />
        ))}
      {cover}
      {!covered &&
        boundaries.map((boundary) => (
          <Divider
            key={[...boundary.path, boundary.index].join()}
            boundary={boundary}
            onResize={(sizes, final) => resize(boundary.path, sizes, final)}
          />
        ))}
      {!covered && shown.length === 0 && (
        <Empty icon={<SquareTerminal />} title={`No panes in ${tab?.name ?? workspace.name}`}>
          <p>Start an agent or a shell. It keeps running when you close this page.</p>
          <Button kind="primary" onClick={() => run("new-pane")}>
            <Plus /> Start a pane
          </Button>
        </Empty>
      )}
    </div>
  );
}
