// The socket's binary frames. Their layout is described in covey/server/page/messages.py.

export interface Size {
  cols: number;
  rows: number;
}

export interface Frame {
  pane: number;
  bytes: Uint8Array;
  /** The terminal's size, on a SCREEN frame. Its bytes then rebuild a freshly reset terminal of this size. */
  screen?: Size;
}

const SCREEN = 1;

export function decodeFrame(data: ArrayBuffer): Frame {
  const header = new DataView(data);
  const pane = header.getUint32(1);
  if (header.getUint8(0) !== SCREEN) return { pane, bytes: new Uint8Array(data, 5) };
  return { pane, screen: { cols: header.getUint16(5), rows: header.getUint16(7) }, bytes: new Uint8Array(data, 9) };
}

export function encodeInput(pane: number, bytes: Uint8Array) {
  const frame = new Uint8Array(4 + bytes.length);
  new DataView(frame.buffer).setUint32(0, pane);
  frame.set(bytes, 4);
  return frame;
}
