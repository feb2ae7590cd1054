/** Returns a function that runs each step once the one before has ended, so that calls cannot overtake each other. */
export function serialQueue() {
  let last: Promise<unknown> = Promise.resolve();
  return function inOrder<Result>(step: () => Promise<Result>) {
    const result = last.then(step);
    last = result.catch(() => undefined);
    return result;
  };
}
