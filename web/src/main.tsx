import "./ui/base.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { runPageCommand } from "./app/pageCommands";
import { listenForShortcuts } from "./actions/shortcuts";
import { followAlerts } from "./features/notifications/alerts";
import { followUrgency } from "./features/notifications/browserTab";
import { followMachine } from "./state/machine";
import { followOwnMail } from "./features/rooms/ownerMail";

import { followTables } from "./features/round_tables/tables";
import { followTheme } from "./features/settings/theme";
import { App } from "./app/App";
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
startSession(runPageCommand);

const root = document.getElementById("root");
if (!root) throw new Error("index.html has no #root.");
createRoot(root).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
