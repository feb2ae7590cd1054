const NOTES_HZ = [660, 880];
const APART_S = 0.11;
const RING_S = 0.45;
const REST_AFTER_MS = 2000;

let audio: AudioContext | undefined;
let resting: number | undefined;

/** Plays two soft notes. They are made here, so that there is no sound file to load. */
export function chime() {
  // Browsers keep a page silent until the person has used it, and would play the backlog then.
  if (!navigator.userActivation.hasBeenActive) return;
  const context = (audio ??= new AudioContext());
  void context.resume();
  // A running context holds the sound device, and so can keep a laptop from sleeping.
  clearTimeout(resting);
  resting = setTimeout(() => void context.suspend(), REST_AFTER_MS);
  NOTES_HZ.forEach((frequency, index) => {
    const start = context.currentTime + index * APART_S;
    const note = new OscillatorNode(context, { frequency });
    const volume = new GainNode(context);
    volume.gain.setValueAtTime(0.12, start).exponentialRampToValueAtTime(0.001, start + RING_S);
    note.connect(volume).connect(context.destination);
    note.start(start);
    note.stop(start + RING_S);
  });
}
