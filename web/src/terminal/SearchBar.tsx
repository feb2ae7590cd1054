import type { ISearchOptions, SearchAddon } from "@xterm/addon-search";
import { ArrowDown, ArrowUp, CaseSensitive, Regex, X } from "lucide-react";
import { useEffect, useRef, useState, type KeyboardEvent } from "react";
import { IconButton } from "../ui/Button";
import { belongsToIme } from "../ui/platform";
import { commandKey } from "./keys";
import { matchColours, MAX_MATCHES } from "./options";

interface Props {
  search: SearchAddon;
  /** How often the person has asked for the search. Each time brings the keyboard back to it. */
  asked: number;
  onClose: () => void;
}

interface Query extends Pick<ISearchOptions, "caseSensitive" | "regex"> {
  text: string;
}

function isValid({ text, regex }: Query) {
  try {
    return !regex || Boolean(new RegExp(text));
  } catch {
    return false;
  }
}

function summary(query: Query, { resultIndex, resultCount }: { resultIndex: number; resultCount: number }) {
  if (!query.text) return "";
  if (!isValid(query)) return "Bad pattern";
  if (resultCount >= MAX_MATCHES) return `${MAX_MATCHES}+`;
  if (resultCount === 0) return "No results";
  return resultIndex < 0 ? `${resultCount} found` : `${resultIndex + 1} of ${resultCount}`;
}

/** Searches a terminal and its history, from the newest output upwards. */
export function SearchBar({ search, asked, onClose }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const [query, setQuery] = useState<Query>({ text: "", caseSensitive: false, regex: false });
  const [results, setResults] = useState({ resultIndex: -1, resultCount: 0 });

  useEffect(() => {
    const listening = search.onDidChangeResults(setResults);
    return () => listening.dispose();
  }, [search]);

  useEffect(() => {
    input.current?.focus();
    input.current?.select();
  }, [asked]);

  function find(step: "findPrevious" | "findNext", wanted = query) {
    const { text, ...options } = wanted;
    search[step](isValid(wanted) ? text : "", { ...options, decorations: matchColours() });
  }

  function change(part: Partial<Query>) {
    const next = { ...query, ...part };
    setQuery(next);
    search.clearDecorations(); // The addon would keep the matches that it found with other options.
    find("findPrevious", next);
  }

  function close() {
    search.clearDecorations();
    onClose();
  }

  function onKeyDown({ nativeEvent: event }: KeyboardEvent) {
    if (belongsToIme(event)) return;
    if (event.key === "Escape") close();
    else if (commandKey(event) === "F") input.current?.select();
    else if (event.key === "Enter" && event.target === input.current)
      find(event.shiftKey ? "findNext" : "findPrevious");
    else return;
    event.preventDefault();
  }

  return (
    <div className="terminal-search floating" role="search" aria-label="Terminal" onKeyDown={onKeyDown}>
      <input
        ref={input}
        aria-label="Find in the terminal"
        placeholder="Find"
        spellCheck={false}
        autoCapitalize="off"
        value={query.text}
        onChange={({ target }) => change({ text: target.value })}
      />
      <output className="muted">{summary(query, results)}</output>
      <IconButton
        icon={CaseSensitive}
        label="Match case"
        aria-pressed={query.caseSensitive}
        onClick={() => change({ caseSensitive: !query.caseSensitive })}
      />
      <IconButton
        icon={Regex}
        label="Regular expression"
        aria-pressed={query.regex}
        onClick={() => change({ regex: !query.regex })}
      />
      <IconButton icon={ArrowUp} label="Earlier match (Enter)" onClick={() => find("findPrevious")} />
      <IconButton icon={ArrowDown} label="Later match (Shift+Enter)" onClick={() => find("findNext")} />
      <IconButton icon={X} label="Close the search (Esc)" onClick={close} />
    </div>
  );
}
