// How an attached file is shown in a message or a composer.
import { Paperclip } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { fetchUpload } from "../../api/http";
import { fileName } from "../../state/format";

const IMAGE = /\.(png|jpe?g|gif|webp|avif)$/i;

export function FileChip({ path, children }: { path: string; children?: ReactNode }) {
  return (
    <span className="attachment" title={path}>
      <Paperclip /> <span className="clip">{fileName(path)}</span> {children}
    </span>
  );
}

/** An uploaded file's name, and the picture if it is one and the host still has it. */
export function Attachment({ path, children }: { path: string; children?: ReactNode }) {
  const [picture, setPicture] = useState<string>();
  const [large, setLarge] = useState(false);
  useEffect(() => {
    if (!IMAGE.test(path)) return;
    // The page's policy allows no blob: pictures, and an <img> cannot send the token.
    const reader = new FileReader();
    reader.onload = () => setPicture(reader.result as string);
    fetchUpload(path).then(
      (file) => {
        if (file) reader.readAsDataURL(file);
      },
      () => undefined,
    );
  }, [path]);
  return (
    <div className="attached">
      {picture && (
        <button type="button" aria-expanded={large} onClick={() => setLarge(!large)}>
          <img src={picture} alt={fileName(path)} onError={() => setPicture(undefined)} />
        </button>
      )}
      <FileChip path={path}>{children}</FileChip>
    </div>
  );
}
