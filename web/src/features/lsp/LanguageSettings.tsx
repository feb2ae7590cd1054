import "./languages.css";
import { TriangleAlert } from "lucide-react";
import { call } from "../../api/http";
import type { LanguageView, RunningServer } from "../../api/types";
import { closeDialog } from "../../state/dialog";
import { attempt } from "../../state/notices";
import { useToolQuery } from "../../state/queries";
import { useView } from "../../state/view";
import { Button } from "../../ui/Button";
import { Switch } from "../../ui/form";
import { Path } from "../../ui/Path";
import { changeSetting } from "../settings/change";
import { Row, Section } from "../settings/Section";

const STATES: Record<LanguageView["state"] | RunningServer["state"], [words: string, status?: string]> = {
  missing: ["Not installed"],
  installing: ["Installing…", "working"],
  installed: ["Installed"],
  running: ["Running", "done"],
  starting: ["Starting…", "working"],
  indexing: ["Indexing…", "working"],
  ready: ["Ready"],
};

/** The settings section for installing, stopping and trusting language servers. */
export function LanguageSettings() {
  const automatic = useView((view) => view.settings.install_language_servers);
  const workspace = useView((view) => view.workspace?.toString());
  const answer = useToolQuery("languages list", { workspace }, { staleOn: "languages" });
  if (!answer) return null;
  const trusted = answer.languages.flatMap((one) => one.trusted.map((folder) => ({ ...one, folder })));

  return (
    <>
      {answer.problems.map((problem) => (
        <p key={problem} role="alert" className="settings-problem">
          <TriangleAlert /> {problem}
        </p>
      ))}
      <Section title="Language servers">
        {answer.languages.map((one) => (
          <Language key={one.language} view={one} workspace={workspace} />
        ))}
      </Section>
      <Section title="Installing">
        <Row label="Install missing servers" note="Without asking, when an agent first needs one.">
          <Switch
            label="Install missing servers"
            on={automatic}
            onChange={(on) => changeSetting("install_language_servers", on)}
          />
        </Row>
        <Row label="Add a language" note={`Describe its server in a file in ${answer.folder}.`} />
      </Section>
      <Section title="Trusted folders">
        {trusted.map(({ language, name, folder }) => (
          <Row key={`${language} ${folder}`} label={<Path path={folder} />} note={name}>
            <Button
              aria-label={`Revoke: ${name} in ${folder}`}
              onClick={() => attempt(call("languages forget", { language, folder }))}
            >
              Revoke
            </Button>
          </Row>
        ))}
        {trusted.length === 0 && (
          <Row label="None" note="A server that runs a project's code asks before its first start there." />
        )}
      </Section>
    </>
  );
}

function State({ state }: { state: keyof typeof STATES }) {
  const [words, status = ""] = STATES[state];
  return (
    <span className="status" data-status={status}>
      {words}
    </span>
  );
}

function Language({ view, workspace }: { view: LanguageView; workspace?: string }) {
  const { language, name, server, state, install, needs, in_pane, failure, running } = view;

  function begin() {
    attempt(call("languages install", { language, workspace }));
    if (in_pane) closeDialog();
  }

  return (
    <>
      <li className="language">
        <span>
          {name} <span className="muted">{server}</span>
          {install && (
            <small>
              <code>{install}</code>
              {needs && ` · needs ${needs}`}
            </small>
          )}
          {failure && <small data-failed>{failure}</small>}
        </span>
        <span className="row-controls">
          <State state={state} />
          {state === "missing" && install && (
            <Button aria-label={`Install ${server}`} disabled={needs !== null} onClick={begin}>
              Install
            </Button>
          )}
        </span>
      </li>
      {running.map(({ root, server, state }) => (
        <li key={root} className="language-server">
          <Path path={root} />
          <span className="row-controls">
            <State state={state} />
            <Button
              aria-label={`Stop ${server} in ${root}`}
              onClick={() => attempt(call("languages stop", { language, folder: root }))}
            >
              Stop
            </Button>
          </span>
        </li>
      ))}
    </>
  );
}
