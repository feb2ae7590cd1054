import { TriangleAlert } from "lucide-react";
import { Button } from "../../ui/Button";
import type { FileState, OpenFile } from "./openFile";

interface Props {
  file?: OpenFile;
  state: FileState;
  onChosen: () => void;
}

/** The bar that says why the text cannot be loaded or saved, and offers the ways out. */
export function FileProblem({ file, state: { problem, onDisk, loaded }, onChosen }: Props) {
  if (!problem && !onDisk) return null;
  const choice = (label: string, act: (file: OpenFile) => Promise<unknown>) =>
    file && (
      <Button
        onClick={() => {
          onChosen();
          void act(file);
        }}
      >
        {label}
      </Button>
    );
  return (
    <div className="editor-trouble" role="alert">
      <TriangleAlert />
      <p>{problem ?? `This file was ${onDisk ?? ""} on disk.`}</p>
      <div>
        {!loaded && choice("Try again", (file) => file.refresh())}
        {onDisk === "changed" && choice("Reload from disk", (file) => file.revert())}
        {onDisk &&
          choice(onDisk === "changed" ? "Overwrite" : "Save it again", (file) => file.save({ overwrite: true }))}
      </div>
    </div>
  );
}
