import "./ui/base.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { installFeatures } from "./app/feature";
import { frame } from "./app/frame";
import { runPageCommand } from "./app/pageCommands";
import { FEATURES } from "./features/registry";
import { startSession } from "./state/session";

installFeatures([frame, ...FEATURES]);
startSession(runPageCommand);

const root = document.getElementById("root");
if (!root) throw new Error("index.html has no #root.");
createRoot(root).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
