// A conversation can go on for days, and the page holds only its latest part. The rest is a click away.
export const KEPT = 400;
// Dropping the oldest moves the view, so it is put off while the person reads back.
const KEPT_WHILE_AWAY = 2000;

/** How many messages to keep when more arrive. What the person has paged back to is among the `held`. */
export const roomFor = (following: boolean, held: number) => (following ? KEPT : Math.max(KEPT_WHILE_AWAY, held));
