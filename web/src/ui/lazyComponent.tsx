import { createElement, useEffect, useState, type ComponentType } from "react";
import { showProblem } from "../state/notices";

/** A component whose code is fetched when it is first shown. Unlike `lazy`, a failed fetch leaves the page standing. */
export function lazyComponent<Props extends object>(name: string, load: () => Promise<ComponentType<Props>>) {
  let loaded: ComponentType<Props> | undefined;
  return function Lazy(props: Props) {
    const [component, setComponent] = useState(() => loaded);
    useEffect(() => {
      load().then(
        (found) => setComponent(() => (loaded = found)),
        () => showProblem(`${name} could not be loaded. Reload the page.`),
      );
    }, []);
    return component && createElement(component, props);
  };
}
