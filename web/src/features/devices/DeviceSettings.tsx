import "./pairing.css";
import { QrCode } from "lucide-react";
import { useState, type SubmitEvent } from "react";
import { call } from "../../api/http";
import type { DeviceView, Pairing } from "../../api/types";
import type { Right } from "../../state/device";
import { duration } from "../../state/format";
import { attempt } from "../../state/notices";
import { useView } from "../../state/view";
import { Age } from "../../ui/Age";
import { Button } from "../../ui/Button";
import { copy } from "../../ui/copy";
import { Field, literalInput, Problem, Switch, useRequest } from "../../ui/form";
import { useNow } from "../../ui/hooks";
import { Row, Section } from "../settings/Section";

const RIGHTS: [right: Right, label: string, note: string][] = [
  ["watch", "Watch", "See who needs you, and read chats and terminals."],
  ["rooms", "Take part in rooms", "Read them, and write to agents as you."],
  ["manage-rooms", "Manage rooms", "Make and delete them, and choose their members. Includes taking part."],
  ["board", "Use the board", "Add tasks, which a run gives to agents, and read and land their work."],
  ["approve", "Approve", "Decide requests and answer questions."],
  ["type", "Type", "Prompt agents and type into shells, and so run anything. Includes watching."],
];

/** The settings section for the public address, pairing, and each device's rights. */
export function DeviceSettings() {
  const url = useView((view) => view.settings.public_url);
  const devices = useView((view) => view.devices);
  const [pairing, setPairing] = useState<Pairing>();
  const waiting = devices.some(({ device, expires }) => device === pairing?.device && expires !== null);
  return (
    <>
      <PublicAddress key={url} url={url} />
      {url && (pairing && waiting ? <PairingCode pairing={pairing} /> : <PairForm onPairing={setPairing} />)}
      {devices.toReversed().map((device) => (
        <DeviceRights key={device.device} device={device} />
      ))}
    </>
  );
}

/** A form's handler, which gives the text of its one field. */
const submitting = (use: (text: string) => void) => (event: SubmitEvent<HTMLFormElement>) => {
  event.preventDefault();
  use((new FormData(event.currentTarget).get("text") as string).trim());
};

function PublicAddress({ url }: { url: string | null }) {
  const { problem, send } = useRequest();
  const save = (value: string) => send(() => call("settings", { key: "public_url", value }));
  return (
    <div className="devices-form">
      <form onSubmit={submitting(save)} autoComplete="off">
        <Field label="Public address">
          <input name="text" defaultValue={url ?? ""} placeholder="https://desk.example.ts.net" {...literalInput} />
        </Field>
        <Button type="submit">Save</Button>
        {url && <Button onClick={() => save("")}>Turn off</Button>}
      </form>
      <Problem text={problem} />
      {!url && (
        <p className="muted">
          No device can connect. Put your own HTTPS proxy in front of Covey, such as{" "}
          <code>tailscale serve --bg {location.port}</code>, and give its address here.
        </p>
      )}
    </div>
  );
}

function PairForm({ onPairing }: { onPairing: (pairing: Pairing) => void }) {
  const { busy, problem, send } = useRequest();
  const pair = (name: string) => send(() => call("pair", { name: name || undefined }).then(onPairing));
  return (
    <div className="devices-form">
      <form onSubmit={submitting(pair)} autoComplete="off">
        <Field label="New device's name">
          <input name="text" placeholder="phone" {...literalInput} />
        </Field>
        <Button kind="primary" type="submit" aria-busy={busy}>
          <QrCode /> Pair a device
        </Button>
      </form>
      <Problem text={problem} />
    </div>
  );
}

function PairingCode({ pairing: { qr, url, name, expires } }: { pairing: Pairing }) {
  const left = duration(expires - useNow());
  const squares = qr.flatMap((row, y) => [...row.matchAll(/1/g)].map(({ index }) => `M${index} ${y}h1v1h-1z`));

  return (
    <div className="pairing-code">
      <svg viewBox={`0 0 ${qr.length} ${qr.length}`} role="img" aria-label={`QR code for ${name}`}>
        <path d={squares.join("")} />
      </svg>
      <div>
        <p>Scan this with the device's camera.</p>
        <p className="muted">It works once, for another {left}. Whoever opens it first gets the rights below.</p>
        <code className="muted">{url}</code>
        <Button onClick={() => copy(url, "the link")}>Copy the link</Button>
      </div>
    </div>
  );
}

function DeviceRights({ device: { device, name, rights, expires, connected, seen } }: { device: DeviceView }) {
  function setRight(right: Right, on: boolean) {
    attempt(call(on ? "devices grant" : "devices withhold", { device: String(device), words: [right] }));
  }
  const presence = connected ? (
    "Connected"
  ) : (
    <>
      Last seen <Age since={seen ?? 0} /> ago
    </>
  );
  return (
    <div role="group" aria-label={name}>
      <Section title={name}>
        <Row label={expires !== null ? "Waiting for its link to be opened" : presence}>
          <Button kind="danger" onClick={() => attempt(call("devices revoke", { device: String(device) }))}>
            Revoke
          </Button>
        </Row>
        {RIGHTS.map(([right, label, note]) => (
          <Row key={right} label={label} note={note}>
            <Switch label={label} on={rights.includes(right)} onChange={(on) => setRight(right, on)} />
          </Row>
        ))}
      </Section>
    </div>
  );
}
