import { Newspaper } from "lucide-react";
import type { Action } from "../../actions/action";
import type { Feature } from "../../app/feature";
import { openCatchUp } from "./open";

const SHOW: Action = {
  id: "catch-up",
  title: "Catch up",
  icon: Newspaper,
  detail: "since you last looked",
  run: openCatchUp,
};

/** What has finished, failed and landed since the person last looked, what waits, and what it cost. */
export const catchingUp: Feature = {
  actions: [{ order: 125, heading: "Agents", list: () => [SHOW] }],
};
