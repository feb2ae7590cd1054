import { Segments, Switch } from "../../ui/form";
import { STRATEGIES, type FinishArgs, type Strategy } from "./requests";

/** The choices that finishing one worktree and finishing several have in common. */
export interface Choices {
  /** Undefined leaves it to the repository. */
  strategy?: Strategy;
  handOver?: boolean;
  remove?: boolean;
}

export const argumentsFor = ({ strategy, handOver, remove }: Choices): FinishArgs => ({
  ...(strategy && { [strategy]: true }),
  hand_over: handOver,
  remove,
});

export function LandingChoices(props: {
  choices: Choices;
  usual: Strategy | undefined;
  onChange: (choices: Choices) => void;
}) {
  const { choices, usual, onChange } = props;
  return (
    <div className="landing-choices">
      <Segments
        label="How it lands"
        options={STRATEGIES}
        value={choices.strategy ?? usual}
        onChange={(strategy) => onChange({ ...choices, strategy })}
      />
      <LabelledSwitch
        label="Hand a conflict or a failure to its agent"
        on={choices.handOver}
        onChange={(handOver) => onChange({ ...choices, handOver })}
      />
      <LabelledSwitch
        label="Remove the worktree once it has landed"
        on={choices.remove}
        onChange={(remove) => onChange({ ...choices, remove })}
      />
    </div>
  );
}

export function LabelledSwitch(props: { label: string; on: boolean | undefined; onChange: (on: boolean) => void }) {
  return (
    <label className="landing-switch">
      <Switch label={props.label} on={props.on ?? false} onChange={props.onChange} /> {props.label}
    </label>
  );
}
