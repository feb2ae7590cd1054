// A mod for Claude Code that notes how much of each limit is used, for features/usage/limit_notes.py.

const noted = new Map();

async function note($, limits) {
  const env = { HOME: await $.env.get("HOME"), CLAUDE_CONFIG_DIR: await $.env.get("CLAUDE_CONFIG_DIR") };
  for (const limit of limits) {
    // An idle session repeats its old figures, which must not replace another session's newer ones.
    if (noted.get(limit.kind) === JSON.stringify(limit)) continue;
    noted.set(limit.kind, JSON.stringify(limit));
    const name = `${env.CLAUDE_CONFIG_DIR || env.HOME} ${limit.kind}`.replace(/\W/g, "-").slice(-200);
    // Beside the plugin, since Claude watches the plugin's own folder for changes.
    await $.fs.write(`${$.plugin.root}/../limit-notes/${name}.json`, JSON.stringify({ ...limit, env }));
  }
}

export function register(on) {
  on("session.measure", ($, event, next) => {
    note($, event.rateLimits ?? []).catch(() => {});
    return next(event);
  });
}
