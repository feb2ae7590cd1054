import type { HostSocket } from "../api/socket";
import type { Screen } from "./screen";

// Each new size makes the program redraw and the host send a whole screen, so a drag reports only where it rests.
const RESIZE_SETTLE_MS = 60;

/** Joins a screen to a pane for the length of one connection: output, input and the wish for a size. */
export class Stream {
  private unwatch?: () => void;

  constructor(
    private readonly socket: HostSocket,
    private readonly pane: number,
    private readonly screen: Screen,
  ) {}

  /** Lets the output flow until the returned function is called. */
  show() {
    const { socket, pane, screen } = this;
    const stopFitting = this.fit(); // before watching, so that the first screen already has the right size
    // Frames that were on their way when the pane was hidden are still drawn, so the host can go on from there.
    if (this.unwatch) socket.send({ type: "watch", pane, on: true, resume: true });
    else this.unwatch = socket.watch(pane, (frame) => screen.draw(frame));
    screen.onInput = (bytes) => socket.input(pane, bytes);
    return () => {
      screen.onInput = undefined;
      stopFitting();
      socket.send({ type: "watch", pane, on: false });
    };
  }

  close() {
    this.unwatch?.();
    this.unwatch = undefined;
  }

  private fit() {
    const { socket, pane, screen } = this;
    let requested = "";
    let timer: number | undefined;
    const requestSize = () => {
      const room = screen.element.clientWidth > 0 ? screen.fittingSize() : undefined;
      if (!room || requested === JSON.stringify(room)) return;
      requested = JSON.stringify(room);
      socket.send({ type: "fit", pane, ...room });
    };
    const requestSizeSoon = () => {
      clearTimeout(timer);
      timer = setTimeout(requestSize, RESIZE_SETTLE_MS);
    };
    const observer = new ResizeObserver(requestSizeSoon);
    observer.observe(screen.element);
    screen.onFontChange = requestSizeSoon;
    requestSize();
    return () => {
      screen.onFontChange = undefined;
      observer.disconnect();
      clearTimeout(timer);
    };
  }
}
