// The scripts of package.json, deno.json and composer.json, and the programs that run several of them.
import picomatch from "picomatch";
import { join } from "pathe";
import { afterOptions } from "../../../guard/shell.ts";
import { posixWord } from "../../../platform/shell_words.ts";
import { folderAt, inFolder, lineOf, operandsOf, valuesOf } from "../base/shell.ts";
import { tableAt, textOf, textsOf, type Tree, upFrom } from "../base/tree.ts";
import type { Call, Runner, Task } from "./task.ts";
import { managerOf, MANAGERS, manifestIn, membersOf, workspaceOf } from "./workspaces.ts";

export const scriptsIn = (tree: Tree, folder: string) => tableAt(manifestIn(tree, folder), "scripts");

export function scriptCall(tree: Tree, folder: string, name: string): string {
  const { run, test } = MANAGERS[managerOf(tree, folder)];
  return name === "test" ? test : `${run} ${posixWord(name)}`;
}

const packageAt = (tree: Tree, folder: string) =>
  upFrom(folder).find((each) => tree.first(each, "package.json")) ?? folder;
const hasScript = (tree: Tree, folder: string, name: string) =>
  textOf(scriptsIn(tree, folder)[name]).trim() !== "";
const either = (tasks: Task[]): Call => ({ tasks, takes: "either" });

function script(tree: Tree, folder: string, name: string, args: string[]): Task {
  const manager = managerOf(tree, folder);
  const around = (prefix: string) =>
    manager !== "yarn berry" && hasScript(tree, folder, prefix + name)
      ? [scriptCall(tree, folder, prefix + name)]
      : [];
  const body = `${textOf(scriptsIn(tree, folder)[name])} ${lineOf(args)}`;
  const scripts = [...around("pre"), body, ...around("post")];
  const { launcher } = MANAGERS[manager];
  return { name, source: join(folder, "package.json"), folder, scripts, language: "node", launcher };
}

/** The scripts of these names in a workspace's members, or in those that a filter names. */
function inMembers(tree: Tree, folder: string, names: string[], filters: string[]): Call {
  const top = workspaceOf(tree, folder);
  const wanted = filters.map((filter) => filter.replace(/^\.\.\.|\.\.\.$|^\.\/|[{}^]/g, ""))
    .filter((filter) => /^[^![].{0,200}$/.test(filter));
  const isWanted = wanted.length === 0 ? () => true : picomatch(wanted, { noextglob: true, bash: true });
  const members = membersOf(tree, top).filter((member) =>
    [member.slice(top === "." ? 0 : top.length + 1), textOf(manifestIn(tree, member).name)].some((name) =>
      isWanted(name)
    )
  );
  return either(names.map((name) => ({
    name,
    source: join(top, "package.json"),
    folder: ".",
    scripts: members.filter((member) => hasScript(tree, member, name))
      .map((member) => inFolder(member, scriptCall(tree, member, name))),
  })));
}

const FOLDER_OPTIONS = ["--prefix", "-C", "--dir", "--cwd"];
const VALUED = `${
  FOLDER_OPTIONS.join(" ")
} --filter -F --workspace --loglevel --include --exclude --from -j --jobs`;
const OWN_COMMANDS =
  /^(install|i|ci|add|audit|publish|pack|exec|dlx|x|config|link|dedupe|version|cache|npm)$/;

const packageScripts: Runner = ([program = "", ...args], command, tree) => {
  if (program === "node" && args[0] === "--run") [program, args] = ["npm", ["run", ...args.slice(1)]];
  if (!/^(npm|pnpm|yarn|bun)$/.test(program)) return null;
  const valued = program === "npm" ? `${VALUED} -w` : VALUED;
  let rest = afterOptions(args, valued);
  const filters: string[] = [];
  const isOverAll = program === "yarn" && rest[0] === "workspaces";
  if (isOverAll) rest = afterOptions(rest.slice(rest[1] === "foreach" ? 2 : 1), valued);
  if (program === "yarn" && rest[0] === "workspace") [filters[0], rest] = [rest[1] ?? "", rest.slice(2)];
  const isRun = /^run(-script)?$/.test(rest[0] ?? "");
  if (isRun) rest = afterOptions(rest.slice(1), valued);
  const name = !isRun && rest[0] === "t" ? "test" : rest[0];
  if (!name || (!isRun && (OWN_COMMANDS.test(name) || (program === "bun" && /^(test|build)$/.test(name))))) {
    return null;
  }
  if (program === "npm" && !isRun && !/^(test|start)$/.test(name)) return null;
  // npm reads its own options up to `--`, and the others only before the script's name.
  const dashes = args.includes("--") ? args.indexOf("--") : args.length;
  const own = args.slice(0, program === "npm" ? dashes : args.length - rest.length);
  const given = program === "npm" ? args.slice(dashes + 1) : rest.slice(1).filter((arg) => arg !== "--");
  const moved = folderAt(command.folder, valuesOf(own, ...FOLDER_OPTIONS)[0] ?? ".");
  const isAtTop = program === "pnpm" && own.some((arg) => /^(-w|--workspace-root)$/.test(arg));
  const folder = isAtTop ? workspaceOf(tree, packageAt(tree, moved)) : packageAt(tree, moved);
  filters.push(...valuesOf(own, "--filter", "-F", "--workspace", ...program === "npm" ? ["-w"] : []));
  if (
    isOverAll || filters.length > 0 || own.some((arg) => /^(-r|--recursive|--workspaces|--?ws)$/.test(arg))
  ) {
    return inMembers(tree, folder, [name], filters);
  }
  if (hasScript(tree, folder, name)) return either([script(tree, folder, name, given)]);
  // pnpm takes a pattern. Only its usual form, a start of names, is read.
  const [, start] = /^\/\^([\w:-]+)(?:\.[*+])?\/$/.exec(name) ?? [];
  if (start) {
    const scripts = Object.keys(scriptsIn(tree, folder)).filter((each) => each.startsWith(start))
      .map((each) => scriptCall(tree, folder, each));
    return either([{ name: "", source: join(folder, "package.json"), folder, scripts, language: "node" }]);
  }
  // The others start an installed program of that name.
  return program === "npm" || /^(test|lint|build)$|^[\w-]+:/.test(name) ? either([]) : null;
};

const acrossWorkspace: Runner = ([program = "", ...args], { folder }, tree) => {
  if (!/^(turbo|lerna|nx)$/.test(program)) return null;
  const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  const operands = operandsOf(own, "--filter -F --scope --concurrency --cache-dir --ignore");
  if (program !== "turbo" && !/^(run|run-many)$/.test(operands[0] ?? "")) return null;
  const names = program === "nx"
    ? [
      ...valuesOf(own, "-t", "--target", "--targets").flatMap((each) => each.split(",")),
      ...operands.slice(1),
    ]
    : operands.filter((name) => name !== "run");
  const call = inMembers(
    tree,
    packageAt(tree, folder),
    [...new Set(names)],
    valuesOf(own, "--filter", "-F", "--scope"),
  );
  // Their own settings may define what no package's script does.
  return call.tasks.some(({ scripts }) => scripts.length > 0) ? call : null;
};

const severalScripts: Runner = ([program = "", ...args], command, tree) => {
  if (!/^(npm-run-all2?|run-[sp]|concurrently|conc)$/.test(program)) return null;
  const folder = packageAt(tree, command.folder);
  const calls = (pattern: string) => {
    const [glob = "", ...more] = pattern.split(" ");
    if (!/^.{1,200}$/.test(glob)) return [];
    const matches = picomatch(glob.replaceAll(":", "/"), {
      noextglob: true,
      bash: program.startsWith("conc"),
    });
    return Object.keys(scriptsIn(tree, folder)).filter((name) => matches(name.replaceAll(":", "/")))
      .map((name) => [scriptCall(tree, folder, name), ...more].join(" "));
  };
  const scripts = operandsOf(args, "-n --names -c --prefix-colors --max-parallel -m").flatMap((each) =>
    !program.startsWith("conc")
      ? calls(each)
      : /^(p?npm|yarn|bun):/.test(each)
      ? calls(each.replace(/^\w+:/, ""))
      : [each]
  );
  const { launcher } = MANAGERS[managerOf(tree, folder)];
  return either([{
    name: "",
    source: join(folder, "package.json"),
    folder,
    scripts,
    language: "node",
    launcher,
  }]);
};

const denoTasks: Runner = ([program, verb, ...args], { folder }, tree) => {
  if (program !== "deno" || verb !== "task") return null;
  const [name = "", ...given] = afterOptions(args, "--cwd -c --config");
  const source = tree.first(folder, "deno.json", "deno.jsonc") ?? "";
  const task = tableAt(tree.json(source), "tasks")[name];
  if (!task) return either(hasScript(tree, folder, name) ? [script(tree, folder, name, given)] : []);
  const { command = task, dependencies } = tableAt(task);
  const scripts = [
    ...textsOf(dependencies).map((each) => lineOf(["deno", "task", each])),
    `${textOf(command)} ${lineOf(given)}`,
  ];
  return either([{ name, source, folder, scripts, language: "deno" }]);
};

const composerScripts: Runner = ([program, ...args], { folder }, tree) => {
  if (program !== "composer") return null;
  const [name = "", ...given] = afterOptions(
    args.filter((arg) => !/^(run(-script)?|--)$/.test(arg)),
    "--timeout",
  );
  const source = join(folder, "composer.json");
  const lines = textsOf(tableAt(tree.json(source), "scripts")[name]);
  if (lines.length === 0) return /^(test|lint)$/.test(name) ? either([]) : null;
  const scripts = lines.filter((line) => !/^@putenv|^[\w\\]+::\w+$/.test(line)).map((line) =>
    `${line.replace(/^@(php|composer) /, "$1 ").replace(/^@/, "composer ")} ${lineOf(given)}`
  );
  return either([{ name, source, folder, scripts, language: "php", launcher: "vendor/bin/" }]);
};

export const SCRIPT_RUNNERS = [packageScripts, acrossWorkspace, severalScripts, denoTasks, composerScripts];
