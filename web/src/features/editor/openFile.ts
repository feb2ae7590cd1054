// Keeps an editor's text in step with the host, which holds the unsaved text and guards the file on disk.
import { call, errorMessage } from "../../api/http";
import { serialQueue } from "../../api/serialQueue";
import type { Unsent } from "./unsent";

// The most typing that a crash of the browser can lose.
const DRAFT_DELAY_MS = 400;
// The host's version of a file that does not exist.
const ABSENT = "absent";

export interface EditorText {
  read(): string;
  /** Shows other text, which does not count as an edit. */
  replace(text: string): void;
}

export interface FileState {
  loaded: boolean;
  unsaved: boolean;
  /** What has happened to the file since the text was taken from it. */
  onDisk?: "changed" | "deleted";
  format?: string;
  problem?: string;
}

/** A kind of request: what the person asked for, the keeping of the draft, or the reading of the file. */
type Job = "asked" | "draft" | "load";

// One request at a time, also across editors: a draft must not overtake a save, nor a reopened editor's load a draft.
const inOrder = serialQueue();

function changeOnDisk(editedFrom: string, now: string) {
  if (now === ABSENT) return "deleted";
  return now === editedFrom ? undefined : "changed";
}

function lineEndings(text: string, allCrlf: boolean) {
  if (allCrlf) return "CRLF";
  return text.includes("\r\n") ? "Mixed" : "LF";
}

/** A file that is open in an editor. It loads, drafts and saves the editor's text. */
export class OpenFile {
  private state: FileState = { loaded: false, unsaved: false };
  /** The file that the text was edited from. Its text is unknown if it had changed before this page loaded it. */
  private base: { version: string; text?: string } = { version: "" };
  /** The last failure of each job. Drafts and loads run unasked at any moment, so each clears only its own. */
  private readonly failures: Partial<Record<Job, string>> = {};
  private edits = 0;
  private editsSent = 0;
  private closed = false;
  private timer: number | undefined;

  constructor(
    private readonly pane: number,
    private readonly text: EditorText,
    private readonly onChange: (state: FileState) => void,
    /** What the page before this one had not sent yet. */
    private inherited?: Unsent,
  ) {}

  /** Whether there is text that the host does not have. */
  get hasUnsentEdits() {
    return this.edits > this.editsSent;
  }

  get unsent() {
    return this.hasUnsentEdits ? { text: this.text.read(), version: this.base.version } : this.inherited;
  }

  edited() {
    this.edits++;
    // The first change goes at once, since only that stops an agent from closing the pane.
    if (this.state.unsaved) this.timer ??= setTimeout(() => void this.flush(), DRAFT_DELAY_MS);
    else void this.flush();
    this.failures.asked = undefined;
    this.update({ unsaved: true });
  }

  flush() {
    return this.runJob("draft", () => this.sendDraft());
  }

  /** Takes up whatever has changed on disk or in another page, unless that would lose an edit. */
  refresh() {
    void this.flush();
    return this.runJob("load", () => this.load());
  }

  /** Gives up the unsaved text for what is on disk. */
  revert() {
    return this.runJob("asked", async () => {
      await this.keepDraft();
      this.editsSent = this.edits;
      await this.load();
      this.failures.draft = this.failures.load = undefined;
    });
  }

  /** Saves the text, and resolves to whether all of it is now on disk. */
  async save({ overwrite = false } = {}) {
    const done = await this.runJob("asked", async () => {
      if (overwrite) await this.write((await this.fetchDocument()).version);
      else if (this.state.unsaved) await this.write(this.base.version);
      else await this.load();
    });
    return done && !this.state.unsaved && !this.state.onDisk;
  }

  /** Saves, and resolves to whether the pane was closed. There is no time for undo: `open --wait` may be waiting. */
  async saveAndClose() {
    if (!(await this.save())) return false;
    await this.runJob("asked", async () => {
      if (this.hasUnsentEdits) return;
      await call("close", { pane: [String(this.pane)] });
      this.closed = true;
    });
    return this.closed;
  }

  private async write(version: string) {
    const { edits } = this;
    const text = this.text.read();
    const saved = await call("document save", { pane: this.pane, text, version });
    this.editsSent = edits;
    if (!saved.version) {
      this.update({ onDisk: "changed" });
      return this.load();
    }
    this.base = { version: saved.version, text };
    this.failures.draft = this.failures.load = undefined;
    this.update({ unsaved: this.hasUnsentEdits, onDisk: undefined });
    await this.sendDraft();
  }

  private async sendDraft() {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (!this.hasUnsentEdits) return;
    const { edits } = this;
    const text = this.text.read();
    const unsaved = text !== this.base.text;
    await this.keepDraft(unsaved ? { text, version: this.base.version } : undefined);
    this.editsSent = edits;
    if (edits === this.edits) this.update({ unsaved });
    else if (!unsaved) await this.sendDraft();
  }

  private async sendInherited(unsent: Unsent) {
    // It may be on disk by now, if a save was under way.
    const { text } = await this.fetchDocument();
    await this.keepDraft(text === unsent.text ? undefined : unsent);
    this.inherited = undefined;
  }

  private async load() {
    if (this.inherited) await this.sendInherited(this.inherited);
    const found = await this.fetchDocument();
    const disk = { version: found.version, text: found.text };
    const draft = found.draft ?? undefined;
    const gone = disk.version === ABSENT;
    // The editor may hold the last copy of a deleted file.
    const keepsText = this.hasUnsentEdits || (gone && draft === undefined && this.state.loaded);
    if (!keepsText) {
      const version = draft === undefined ? disk.version : (found.draft_version ?? "");
      this.base = version === disk.version ? disk : { version };
      this.text.replace(draft ?? disk.text);
    }
    this.update({
      loaded: true,
      unsaved: this.hasUnsentEdits || draft !== undefined,
      onDisk: changeOnDisk(this.base.version, disk.version),
      format: `${found.encoding.toUpperCase()} · ${lineEndings(disk.text, found.crlf)}`,
    });
  }

  private fetchDocument() {
    return call("document load", { pane: this.pane });
  }

  /** Gives the host the unsaved text, or with none, tells it that there is none. */
  private keepDraft(draft?: Unsent) {
    const { pane } = this;
    return draft ? call("document draft", { pane, ...draft }) : call("document discard", { pane });
  }

  /** Runs a job after those before it, and resolves to whether it succeeded. */
  private runJob(job: Job, work: () => Promise<void>) {
    return inOrder(async () => {
      const failure = this.closed ? undefined : await work().then(() => undefined, errorMessage);
      this.failures[job] = failure;
      this.update({});
      return failure === undefined;
    });
  }

  private update(change: Partial<FileState>) {
    const { asked, draft, load } = this.failures;
    this.state = { ...this.state, ...change, problem: asked ?? draft ?? load };
    this.onChange(this.state);
  }
}
