// Which manager a JavaScript package has, and which packages share one install.
import picomatch from "picomatch";
import { join, relative } from "pathe";
import { memo } from "../../../platform/memo.ts";
import { LOCK_FILES } from "../../../task/lock_files.ts";
import { isIn, tableAt, textOf, textsOf, type Tree, upFrom } from "../base/tree.ts";

export const manifestIn = (tree: Tree, folder: string) => tree.json(join(folder, "package.json"));

const MAX_GLOBS = 200;
const known = new WeakMap<Tree, (folder: string) => string[]>();

/** The folders among `folders` that a workspace's globs name. */
export function matching(top: string, globs: string[], folders: string[]): string[] {
  const tidy = (some: string[]) =>
    some.map((glob) => glob.replace(/^!?(\.\/)?/, "").replace(/\/$/, "")).filter((glob) =>
      /^.{1,200}$/.test(glob)
    )
      .slice(0, MAX_GLOBS);
  const [wanted, ignore] = [false, true].map((not) =>
    tidy(globs.filter((glob) => glob.startsWith("!") === not))
  );
  if (wanted!.length === 0) return [];
  const matches = picomatch(wanted!, { ignore, noextglob: true });
  return folders.filter((folder) =>
    folder !== top && isIn(top, folder) && matches(relative(`/${top}`, `/${folder}`))
  );
}

export function membersOf(tree: Tree, top: string): string[] {
  if (!known.has(tree)) {
    const folders = tree.foldersWith(/^package\.json$/);
    known.set(
      tree,
      memo((folder) => {
        const { workspaces } = manifestIn(tree, folder);
        const lists = [
          workspaces,
          tableAt(workspaces).packages,
          tree.yaml(join(folder, "pnpm-workspace.yaml")).packages,
        ];
        return matching(folder, lists.flatMap(textsOf), folders);
      }),
    );
  }
  return known.get(tree)!(top);
}

/** The folder in which a package is installed: its workspace's, or its own. */
export const workspaceOf = (tree: Tree, folder: string): string =>
  upFrom(folder).slice(1).find((top) => membersOf(tree, top).includes(folder)) ?? folder;

export const nodeLockIn = (tree: Tree, folder: string) =>
  LOCK_FILES.find(({ name, manifest }) => manifest === "package.json" && tree.first(folder, name));

export function managerOf(tree: Tree, folder: string): "npm" | "pnpm" | "yarn" | "yarn berry" | "bun" {
  const top = workspaceOf(tree, folder);
  const declared = textOf(manifestIn(tree, top).packageManager);
  const named = declared || nodeLockIn(tree, top)?.install ||
    (tree.first(top, "pnpm-workspace.yaml") ? "pnpm" : "");
  const manager = (["pnpm", "yarn", "bun"] as const).find((name) => named.startsWith(name)) ?? "npm";
  const isBerry = /^yarn@[2-9]/.test(declared) || tree.first(top, ".yarnrc.yml");
  return manager === "yarn" && isBerry ? "yarn berry" : manager;
}

/** How each manager runs a script, and a program that is installed. `bun test` is Bun's own runner. */
export const MANAGERS = {
  "npm": { run: "npm run", test: "npm test", launcher: "npx --no-install " },
  "pnpm": { run: "pnpm run", test: "pnpm test", launcher: "pnpm exec " },
  "yarn": { run: "yarn run", test: "yarn test", launcher: "yarn run " },
  "yarn berry": { run: "yarn run", test: "yarn test", launcher: "yarn run " },
  "bun": { run: "bun run", test: "bun run test", launcher: "bun run " },
};

const PACKAGE_OF: Record<string, string> = {
  tsc: "typescript",
  ng: "@angular/cli",
  attw: "@arethetypeswrong/cli",
};

/** Whether set-up installs a program for the package in this folder. */
export function isDeclared(tree: Tree, folder: string, program: string): boolean {
  const wanted = Object.hasOwn(PACKAGE_OF, program) ? PACKAGE_OF[program] : program;
  return upFrom(folder).some((each) => {
    const { dependencies, devDependencies } = manifestIn(tree, each);
    return Object.keys({ ...tableAt(dependencies), ...tableAt(devDependencies) }).some((name) =>
      name === wanted || name.replace(/-cli$/, "").split(/[@/]/).includes(program)
    );
  });
}
