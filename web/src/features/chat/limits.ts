// A conversation can go on for days, and the page holds only its latest part. The rest is a click away.
export const MESSAGES_KEPT = 400;
// Dropping the oldest moves the view, so it is put off while the person reads back.
const KEPT_WHILE_AWAY = 2000;

/** Returns how many messages to keep when more arrive. `held` counts those that the person has paged back to. */
export const messagesToKeep = (following: boolean, held: number) =>
  following ? MESSAGES_KEPT : Math.max(KEPT_WHILE_AWAY, held);
