// Runs before each test file. A fixed seed makes every property try the same cases on every run.
import * as fc from "fast-check";

fc.configureGlobal({ seed: 1, numRuns: 200 });
