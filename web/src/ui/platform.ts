// What differs between systems and input methods.

export const onMac = navigator.userAgent.includes("Mac");

/** The name of the main modifier: Cmd on macOS, and Ctrl elsewhere. */
export const MOD = onMac ? "Cmd" : "Ctrl";

export const holdsMod = (event: KeyboardEvent | MouseEvent) => (onMac ? event.metaKey : event.ctrlKey);

// Safari ends a composition before it reports the key that ended it; only this code gives that key away.
const IME_KEY_CODE = 229;

// eslint-disable-next-line @typescript-eslint/no-deprecated
export const belongsToIme = (event: KeyboardEvent) => event.isComposing || event.keyCode === IME_KEY_CODE;
