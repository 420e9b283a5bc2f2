// Stand-ins for the programs that init, doctor and update look at, and a project with files of its own.
import { join } from "node:path";
import { treeOf } from "../setup/support.ts";
import { exists, makeWorld, put } from "./world.ts";

/** `cases` are arms of a shell `case` on the arguments. Each start is noted, for `startsOf`. */
export function standIn(world, name, cases = "") {
  const script = `#!/bin/sh\necho "${name} $*" >>"$WORLD/starts"\ncase "$*" in\n${cases}\nesac\n`;
  put(join(world.bin, name), script, 0o755);
}

export function startsOf(world, pattern = /./) {
  const log = join(world.root, "starts");
  return exists(log) ? world.read(log).split("\n").filter((line) => pattern.test(line)) : [];
}

/** Its version is in a file, and its sign-in names an account, as the real ones do. */
export function engineStandIn(world, name, { update = ":", signIn = 0 } = {}) {
  put(join(world.root, `${name}.version`), "1.0.0\n");
  standIn(
    world,
    name,
    `--version) cat "$WORLD/${name}.version" ;;
"auth status" | "login status") echo ada@example.invalid; echo ada@example.invalid >&2; exit ${signIn} ;;
update) ${update} ;;
*) exit 64 ;;`,
  );
}

const ownHooks = (command) =>
  `{\n\t"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "${command}"}]}]},\n\t"n": 1.0\n}`;

/** It has no oah yet, but has a file of its own wherever `init` writes, each saved in another way. */
export function ownProject() {
  const world = makeWorld({
    config: null,
    files: {
      "package.json": '{"scripts": {"test": "node --test"}}',
      "AGENTS.md": "\ufeff# 우리 규칙\r\n\r\nNo line end",
      "CLAUDE.md": "Be brief.\n\n\n",
      ".gitignore": "dist/\r\n*.pem",
      ".mcp.json": '{"mcpServers":{"db":{"command":"db"}}}',
      ".claude/settings.json": ownHooks("shared"),
      ".codex/config.toml": 'model = "mine" # chosen\n\n[mcp_servers.db]\ncommand = "db"',
      ".codex/hooks.json": ownHooks("codex").replaceAll("\n", "\r\n"),
    },
  });
  world.write(".claude/settings.local.json", ownHooks("local"), 0o600);
  world.write(".git/hooks/pre-push", "#!/bin/bash\necho mine", 0o750);
  world.write(".git/info/exclude", "notes.txt");
  return world;
}

/** Every byte and mode in the project and the home folder. */
export const everything = (world) => ({
  project: treeOf(world.repo),
  store: exists(join(world.repo, ".git/oah")),
  home: treeOf(world.env.HOME),
});

/** The wiki is the project's own once it is written. */
export const withoutWiki = ({ project, ...rest }) => ({
  project: Object.fromEntries(Object.entries(project).filter(([path]) => !/^\.\/docs($|\/wiki)/.test(path))),
  ...rest,
});
