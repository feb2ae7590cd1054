// What the person has typed and not yet sent. It outlasts a failure, its dialog and a reload.
import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";

const useDrafts = create(
  persist((): Record<string, object | undefined> => ({}), {
    name: "covey.board-drafts",
    storage: createJSONStorage(() => sessionStorage),
  }),
);

/** Returns a form's fields, which are `initial` wherever the person has not changed them. */
export function useDraft<Fields extends object>(key: string, initial: Fields) {
  const stored = useDrafts((drafts) => drafts[key]);
  function change(changes: Partial<Fields> | ((now: Fields) => Partial<Fields>)) {
    useDrafts.setState((drafts) => {
      const changed = typeof changes === "function" ? changes({ ...initial, ...drafts[key] }) : changes;
      return { [key]: { ...drafts[key], ...changed } };
    });
  }
  const fields: Fields = { ...initial, ...stored };
  return { fields, change, isTouched: stored !== undefined, forget: () => useDrafts.setState({ [key]: undefined }) };
}
