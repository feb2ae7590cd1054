// What the person has changed in the dialog, and the arguments of `pr` that come of it.
import type { OpenPullArgs, Preview } from "../../api/types";
import { checkArguments } from "../landing/requests";

export type PushArgs = Omit<OpenPullArgs, "name" | "workspace">;

/** A field that is absent has not been touched, and shows what the host proposes. */
export interface Edits {
  title?: string;
  body?: string;
  message?: string;
  check?: string;
  base?: string;
  branch?: string;
  repo?: string;
  isDraft?: boolean;
  fix?: boolean;
  /** Whether these have gone with a push whose end the dialog has not seen. */
  isSent?: boolean;
}

const filled = (text: string | undefined) => text?.trim() || undefined;

/** Returns the arguments that say where the work goes. A change of them calls for another preview. */
export const routeArguments = ({ base, branch, repo }: Edits): PushArgs => ({
  base: filled(base),
  branch: filled(branch),
  repo,
});

/** Returns the arguments for a new pull request. It gets the text that was shown, edited or not. */
export const openingArguments = (edits: Edits, preview: Preview): PushArgs => ({
  ...checkArguments(edits.check),
  title: filled(edits.title) ?? preview.title,
  body: edits.body ?? preview.body,
  draft: edits.isDraft,
  fix: edits.fix,
});

/** Returns the arguments for an existing pull request, which keeps whatever the person has not changed. */
export const updatingArguments = (edits: Edits, preview: Preview, wasFixing: boolean): PushArgs => ({
  ...checkArguments(edits.check),
  title: filled(edits.title) === preview.title ? undefined : filled(edits.title),
  body: filled(edits.body) && edits.body,
  message: filled(edits.message),
  draft: edits.isDraft === true && !preview.draft,
  ready: edits.isDraft === false && preview.draft,
  // Asking again would give it three fresh tries.
  fix: edits.fix === true && !wasFixing,
});
