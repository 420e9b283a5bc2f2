// How the project's own formatter is run on a few Markdown, TOML or JSON files.
import type { Platform } from "../../platform/context.ts";
import { lineOf } from "./base/shell.ts";
import { tableAt, textOf, type Tree } from "./base/tree.ts";
import type { Reading } from "./base/reading.ts";
import { isDeclared, managerOf, manifestIn } from "./runners/workspaces.ts";

/** `programs` are those that the gates run. A formatter that is not installed fails, and is never fetched. */
export function formatterOf(
  tree: Tree,
  programs: Reading[],
  platform: Platform,
): ((paths: string[]) => string) | null {
  const named = (pattern: RegExp) => tree.namesIn(".").some((name) => pattern.test(name));
  const isRun = (program: string) =>
    programs.some(({ words, role }) => words[0] === program && role === "format");
  const declared = (program: string) => isDeclared(tree, ".", program);
  // Yarn may keep its packages outside node_modules.
  const fromNode = (program: string) =>
    !declared(program)
      ? program
      : managerOf(tree, ".") === "yarn berry"
      ? `yarn run ${program}`
      : `node_modules/.bin/${program}`;
  const deno = tree.json(tree.first(".", "deno.json", "deno.jsonc") ?? "");
  const scripts = Object.values(tableAt(manifestIn(tree, "."), "scripts")).map(textOf).join("\n");
  const hasPrettier = named(/^(\.prettierrc|prettier\.config\.)/) || manifestIn(tree, ".").prettier ||
    scripts.includes("prettier");
  const all: [applies: unknown, endings: RegExp, line: string][] = [
    [named(/^\.?dprint\.jsonc?$/), /\.(md|toml|jsonc?)$/, `${fromNode("dprint")} fmt --allow-no-files`],
    [named(/^biome\.jsonc?$/), /\.jsonc?$/, `${fromNode("biome")} format --write --no-errors-on-unmatched`],
    [hasPrettier || isRun("prettier"), /\.(md|jsonc?)$/, `${fromNode("prettier")} --write`],
    [declared("oxfmt"), /\.(md|toml|jsonc?)$/, `${fromNode("oxfmt")} --no-error-on-unmatched-pattern`],
    [deno.fmt || isRun("deno"), /\.(md|jsonc?)$/, "deno fmt --permit-no-files"],
    [named(/^\.?taplo\.toml$/) || isRun("taplo"), /\.toml$/, `${fromNode("taplo")} fmt`],
    [
      named(/^\.mdformat\.toml$/) || isRun("mdformat"),
      /\.md$/,
      `PATH=".venv/${platform === "windows" ? "Scripts" : "bin"}:$PATH" mdformat`,
    ],
  ];
  const own = all.filter(([applies]) => applies);
  if (own.length === 0) return null;
  return (paths) => {
    const shares = Map.groupBy(paths, (path) => own.find(([, endings]) => endings.test(path))?.[2]);
    const lines = [...shares].filter(([line]) => line)
      .map(([line, some]) => `${line} ${lineOf(some.map((path) => path.replace(/^-/, "./-")))}`);
    return lines.join(" && ") || "true";
  };
}
