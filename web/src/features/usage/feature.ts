import { ChartColumn } from "lucide-react";
import type { Action } from "../../actions/action";
import type { Feature } from "../../app/feature";
import { openUsage } from "./open";

const SHOW: Action = { id: "usage", title: "Usage and costs", icon: ChartColumn, run: openUsage };

/** Tokens, costs and limits, with charts. */
export const usage: Feature = {
  actions: [{ order: 130, heading: "Agents", list: () => [SHOW] }],
};
