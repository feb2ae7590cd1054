/** Calls can overtake each other. Each step given to the returned function waits for the one before to end. */
export function serialQueue() {
  let last: Promise<unknown> = Promise.resolve();
  return function inOrder<Result>(step: () => Promise<Result>) {
    const result = last.then(step);
    last = result.catch(() => undefined);
    return result;
  };
}
