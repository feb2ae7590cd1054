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
const types = await compile(schema, "Api", {
  additionalProperties: false,
  bannerComment: "// Generated from the Python models by `npm run types`. Do not edit.",
  ignoreMinAndMaxItems: true,
});

if (!process.argv.includes("--check")) {
  writeFileSync(target, types);
} else if (readFileSync(target, "utf8") !== types) {
  process.stderr.write("src/api/types.ts no longer matches the Python models. Run `npm run types` in web/.\n");
  process.exitCode = 1;
}
