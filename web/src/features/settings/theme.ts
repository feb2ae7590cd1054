import { useView } from "../../state/view";

// The setting is the host's. This copy only keeps the page from flashing the other theme before it has connected.
const KEY = "covey.theme";
const systemIsLight = matchMedia("(prefers-color-scheme: light)");

function apply() {
  const chosen = localStorage.getItem(KEY) ?? "system";
  const system = systemIsLight.matches ? "light" : "dark";
  document.documentElement.dataset.theme = chosen === "system" ? system : chosen;
}

/** Keeps the page in the theme that the settings or the system ask for. */
export function followTheme() {
  apply();
  systemIsLight.addEventListener("change", apply);
  useView.subscribe(({ loaded, settings }, before) => {
    if (!loaded || settings === before.settings) return;
    localStorage.setItem(KEY, settings.app.theme);
    apply();
  });
}
