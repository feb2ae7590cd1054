import { expect, test } from "vitest";

const sources = import.meta.glob<string>("./**/*.{ts,tsx}", { query: "?raw", import: "default", eager: true });

const moduleAt = (path: string, base = "file:///") => new URL(path, base).href.replace(/\.tsx?$/, "");

/** The modules that each module imports statically, with those imported only for types. */
const imports = new Map(
  Object.entries(sources).map(([path, source]) => {
    const paths = source.match(/(?<= from ")\.[^"]+/g) ?? [];
    return [moduleAt(path), paths.map((imported) => moduleAt(imported, moduleAt(path)))];
  }),
);

test("no module imports itself, however indirectly", () => {
  const checked = new Set<string>();
  function visit(module: string, chain: string[]) {
    if (checked.has(module)) return;
    expect(chain, chain.join(" → ")).not.toContain(module);
    for (const imported of imports.get(module) ?? []) visit(imported, [...chain, module]);
    checked.add(module);
  }
  for (const module of imports.keys()) visit(module, []);
});

test("the registry lists every feature that has a declaration", () => {
  const declarations = [...imports.keys()].filter((module) => /\/features\/\w+\/feature$/.test(module));
  expect(declarations.length).toBeGreaterThan(0);
  expect(imports.get(moduleAt("features/registry"))?.toSorted()).toEqual(declarations.toSorted());
});
