import type { Notifications } from "../../api/types";
import { useView } from "../../state/view";
import { Button } from "../../ui/Button";
import { literalInput, Segments, Stepper, Switch } from "../../ui/form";
import { chime } from "../notifications/chime";
import { askPermission, usePermission } from "../notifications/permission";
import { changeSetting, FONT_SIZES } from "./change";
import { Row, Section } from "./Section";

type Switchable = Exclude<keyof Notifications, "command">;

const SWITCHES: [Switchable, string][] = [
  ["needs_input", "An agent needs input"],
  ["finished", "An agent finishes"],
  ["stopped", "An agent stops unexpectedly"],
  ["conflict", "Worktrees would conflict"],
  ["chime", "Play a chime"],
];

const PERMISSIONS = {
  granted: "Allowed",
  denied: "Blocked in this browser, so they show in the page",
  unsupported: "Not available in this browser, so they show in the page",
};

/** The settings section for appearance, rooms, worktrees, checkpoints, sleep and notifications. */
export function GeneralSettings() {
  const { app, checkpoints, notifications, resume_after_limit, rooms, sleep, worktree_folder } = useView(
    (view) => view.settings,
  );
  const permission = usePermission();

  function flip(key: Switchable, on: boolean) {
    changeSetting(`notifications.${key}`, on);
    if (key === "chime" && on) chime();
  }

  function chooseFolder(folder: string) {
    if (folder && folder !== worktree_folder) changeSetting("worktree_folder", folder);
  }

  return (
    <>
      <Section title="Appearance">
        <Row label="Theme">
          <Segments
            label="Theme"
            options={["system", "light", "dark"]}
            value={app.theme}
            onChange={(theme) => changeSetting("app.theme", theme)}
          />
        </Row>
        <Row label="Text size in panes">
          <Stepper
            label="Text size"
            value={app.font_size}
            {...FONT_SIZES}
            onChange={(size) => changeSetting("app.font_size", size)}
          />
        </Row>
        <Row label="Show agents as a chat">
          <Switch label="Show agents as a chat" on={app.chat} onChange={(on) => changeSetting("app.chat", on)} />
        </Row>
      </Section>
      <Section title="Rooms">
        <Row label="Joining" note="Whether a new pane joins its workspace's main room by itself">
          <Segments
            label="Joining rooms"
            options={["automatic", "manual"]}
            value={rooms.join}
            onChange={(join) => changeSetting("rooms.join", join)}
          />
        </Row>
      </Section>
      <Section title="Worktrees">
        <Row label="Folder for new worktrees" note="A relative path starts from each workspace's folder">
          <span className="field">
            <input
              key={worktree_folder}
              aria-label="Folder for new worktrees"
              defaultValue={worktree_folder}
              onBlur={({ target }) => chooseFolder(target.value.trim())}
              onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
              {...literalInput}
            />
          </span>
        </Row>
      </Section>
      <Section title="Usage limits">
        <Row label="Go on after a reset" note="With the turn that the limit cut short. Board runs always do">
          <Switch
            label="Go on after a reset"
            on={resume_after_limit}
            onChange={(on) => changeSetting("resume_after_limit", on)}
          />
        </Row>
      </Section>
      <Section title="Checkpoints">
        <Row label="Record each turn's changes" note={`So that a turn can be undone, for ${checkpoints.days} days`}>
          <Switch
            label="Record each turn's changes"
            on={checkpoints.enabled}
            onChange={(on) => changeSetting("checkpoints.enabled", on)}
          />
        </Row>
      </Section>
      <Section title="Sleep">
        <Row
          label="Let idle agents sleep"
          note={`After ${Math.ceil(sleep.idle_seconds / 60)} min of rest, to free their memory. A key resumes each.`}
        >
          <Switch
            label="Let idle agents sleep"
            on={sleep.enabled}
            onChange={(on) => changeSetting("sleep.enabled", on)}
          />
        </Row>
      </Section>
      <Section title="Notifications">
        {SWITCHES.map(([key, label]) => (
          <Row key={key} label={label}>
            <Switch label={label} on={notifications[key]} onChange={(on) => flip(key, on)} />
          </Row>
        ))}
        <Row label="On the desktop">
          {permission === "default" ? (
            <Button onClick={askPermission}>Turn on notifications</Button>
          ) : (
            <span className="muted">{PERMISSIONS[permission]}</span>
          )}
        </Row>
        <Row
          label="Run a program for each"
          note={notifications.command.join(" ") || "Name one as notifications.command in config.toml"}
        >
          {notifications.command.length > 0 && (
            <Button onClick={() => changeSetting("notifications.command", "[]")}>Stop running it</Button>
          )}
        </Row>
      </Section>
    </>
  );
}
