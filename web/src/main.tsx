import "./ui/base.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { obey } from "./actions/cues";
import { listenForShortcuts } from "./actions/shortcuts";
import { followAlerts } from "./attention/alerts";
import { followUrgency } from "./attention/browserTab";
import { followMachine } from "./machines/current";
import { followOwnMail } from "./rooms/ownMail";

import { followTables } from "./rooms/tables";
import { followTheme } from "./settings/theme";
import { App } from "./shell/App";
import { startSession } from "./state/session";
import { followUpgrades } from "./state/upgrade";

followTheme();
followMachine();
followUrgency();
followAlerts();
followTables();
followOwnMail();
followUpgrades();
listenForShortcuts();
startSession(obey);

const root = document.getElementById("root");
if (!root) throw new Error("index.html has no #root.");
createRoot(root).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
