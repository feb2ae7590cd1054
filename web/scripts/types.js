// Writes src/api/types.ts from the Python models. With --check, fails if the committed file differs instead.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { compile } from "json-schema-to-typescript";

const web = join(import.meta.dirname, "..");
const target = join(web, "src/api/types.ts");
const python = join(process.env.VIRTUAL_ENV ?? join(web, "../.venv"), "bin/python");

const schema = JSON.parse(execFileSync(python, ["-m", "covey.server.http.page_schema"], { encoding: "utf8" }));

/** Returns the default and the bounds of each whole-number argument of a tool that has all three. */
function rangesOf({ properties: { args } }) {
  const { properties = {} } = schema.$defs[args.$ref.split("/").pop()];
  return Object.entries(properties)
    .filter(([, one]) => one.type === "integer" && [one.default, one.minimum, one.maximum].every(Number.isInteger))
    .map(([name, one]) => [name, { default: one.default, min: one.minimum, max: one.maximum }]);
}

const ranges = Object.entries(schema.properties.tools.properties)
  .map(([name, tool]) => [name, rangesOf(tool)])
  .filter(([, found]) => found.length > 0)
  .map(([name, found]) => `  ${JSON.stringify(name)}: ${JSON.stringify(Object.fromEntries(found))},\n`);
const declarations = await compile(schema, "Api", {
  additionalProperties: false,
  bannerComment: "// Generated from the Python models by `npm run types`. Do not edit.",
  ignoreMinAndMaxItems: true,
});
const types = `${declarations}
/** The defaults and bounds of the tools' whole-number arguments. */
export const RANGES = {
${ranges.join("")}};
`;

if (!process.argv.includes("--check")) {
  writeFileSync(target, types);
} else if (readFileSync(target, "utf8") !== types) {
  process.stderr.write("src/api/types.ts no longer matches the Python models. Run `npm run types` in web/.\n");
  process.exitCode = 1;
}
