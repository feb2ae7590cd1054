import { useEffect } from "react";
import { useView } from "../state/view";
import { useLight } from "../ui/hooks";
import type { Screen } from "./screen";

/** Keeps a screen in the page's theme. `created` is its pane's. */
export function useTheme(screen: Screen | undefined, created: number) {
  const light = useLight();
  const everLight = useView(({ light_until }) => created < (light_until ?? Infinity));
  useEffect(() => screen?.setLight(light, everLight), [screen, light, everLight]);
}
