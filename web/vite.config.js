import { defineConfig } from "vite";

export default defineConfig({
  // The editor's languages make a list of a hundred files.
  logLevel: "warn",
  build: {
    outDir: "../src/covey/server/static",
    emptyOutDir: true,
    // The notices of the bundled libraries ship with them.
    license: { fileName: "licenses.md" },
    // xterm.js and React are both needed for the first paint, so splitting them gains nothing.
    chunkSizeWarningLimit: 1000,
    // Libraries mark their modules "use client" for server rendering, which this app does not do.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
  // The tested modules are pure, so they can share one worker.
  test: { setupFiles: "src/testing/setup.ts", isolate: false, maxWorkers: 1 },
});
