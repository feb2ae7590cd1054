// Colours for a diff's code, from the editor's parsers. Each side of each hunk is parsed by itself.
import { LanguageDescription, type Language } from "@codemirror/language";
import { languages } from "@codemirror/language-data";
import { highlightCode } from "@lezer/highlight";
import { useEffect, useState, type ReactNode } from "react";
import { fileName } from "../../state/format";
import { syntax } from "../editor/theme";
import type { Line } from "./rows";

const MOST_PARSED = 200_000;

export const SyntaxStyle = () => <style>{syntax.module?.getRules()}</style>;

export function useLanguage(path: string) {
  const found = LanguageDescription.matchFilename(languages, fileName(path));
  const [language, setLanguage] = useState(found?.support?.language);
  useEffect(() => {
    // Plain text is a fair stand-in for a parser that cannot be fetched.
    found?.load().then(
      (support) => setLanguage(support.language),
      () => undefined,
    );
  }, [found]);
  return language;
}

export function highlighted(lines: Line[], language: Language | undefined) {
  const parts = new Map<Line, ReactNode[]>();
  for (const absent of ["added", "removed"]) {
    const side = lines.filter(({ kind }) => kind !== absent);
    const code = side.map(({ text }) => text).join("\n");
    if (!language || code.length > MOST_PARSED) continue;
    const rows: ReactNode[][] = [[]];
    const put = (text: string, style: string) => {
      const row = rows.at(-1);
      row?.push(
        style ? (
          <span key={row.length} className={style}>
            {text}
          </span>
        ) : (
          text
        ),
      );
    };
    highlightCode(code, language.parser.parse(code), syntax, put, () => rows.push([]));
    side.forEach((line, index) => parts.set(line, rows[index] ?? []));
  }
  return parts;
}
