import "./settings.css";
import { TriangleAlert } from "lucide-react";
import { useView } from "../../state/view";

/** The alert that config.toml cannot be read, if it cannot. */
export function SettingsProblem() {
  const problem = useView((view) => view.settings_problem);
  return (
    problem && (
      <div className="settings-problem" role="alert">
        <TriangleAlert />
        <p>
          <strong>Every agent's request is refused until this is mended</strong>
          {problem}
        </p>
      </div>
    )
  );
}
