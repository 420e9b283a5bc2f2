import { join } from "pathe";
import { unique } from "../../../platform/text.ts";
import { isAside, tableAt, type Tree } from "../base/tree.ts";
import { scriptCall, scriptsIn } from "../runners/scripts.ts";
import { managerOf, manifestIn, membersOf, nodeLockIn, workspaceOf } from "../runners/workspaces.ts";
import { checkNamesAmong, type Package, type Use } from "./package.ts";

const INSTALLS = {
  "npm": {
    locked: "npm ci",
    unlocked: "npm install --no-package-lock",
    each: "npm run NAME --workspaces --if-present",
  },
  "pnpm": {
    locked: "pnpm install --frozen-lockfile",
    unlocked: "pnpm install --no-lockfile",
    each: "pnpm --recursive --if-present run NAME",
  },
  // This fails at a member that lacks the script, so each member is asked on its own.
  "yarn": { locked: "yarn install --frozen-lockfile", unlocked: "yarn install --no-lockfile", each: "" },
  "yarn berry": {
    locked: "yarn install --immutable",
    unlocked: "yarn install",
    each: "yarn workspaces foreach --all run NAME",
  },
  "bun": {
    locked: "bun install --frozen-lockfile",
    unlocked: "bun install --no-save",
    each: "bun run --filter '*' NAME",
  },
};

function install(tree: Tree, folder: string, { installs }: Use): string[] {
  const { dependencies, devDependencies } = manifestIn(tree, folder);
  const manager = managerOf(tree, folder);
  const isLocked = nodeLockIn(tree, folder) !== undefined;
  const needsAny = membersOf(tree, folder).length > 0 ||
    Object.keys({ ...tableAt(dependencies), ...tableAt(devDependencies) }).length > 0;
  // Deno installs what package.json names too.
  if (!isLocked && tree.first(folder, "deno.lock")) return ["deno install --frozen"];
  if (!isLocked && !needsAny) return [];
  const flags = installs.filter(({ words }) => manager.startsWith(words[0]!)).flatMap(({ words }) => words)
    .filter((word) => /^--(legacy-peer-deps|force|ignore-engines)$/.test(word));
  return [[INSTALLS[manager][isLocked ? "locked" : "unlocked"], ...unique(flags)].join(" ")];
}

export function nodePackages(tree: Tree): Package[] {
  return tree.foldersWith(/^(package\.json|pnpm-workspace\.yaml)$/).filter((folder) => !isAside(folder)).map(
    (folder) => {
      const top = workspaceOf(tree, folder);
      const namesIn = (each: string) => checkNamesAmong(Object.keys(scriptsIn(tree, each)));
      const own = namesIn(folder);
      const { each } = INSTALLS[managerOf(tree, folder)];
      const shared = each
        ? unique(membersOf(tree, folder).flatMap(namesIn)).filter((name) => !own.includes(name))
        : [];
      return {
        language: "node",
        folder,
        manifest: join(folder, "package.json"),
        workspace: top === folder ? undefined : top,
        scripts: [
          ...own.map((name) => scriptCall(tree, folder, name)),
          ...checkNamesAmong(shared).map((name) => each.replace("NAME", name)),
        ],
        checks: [],
        setup: (use) => top === folder ? install(tree, folder, use) : [],
      };
    },
  );
}
