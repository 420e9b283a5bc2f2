// The scripts and targets of a manifest, and which of them some commands start.
import { parseJsonc } from "../../platform/schema.ts";
import { isTable } from "../../platform/settings_edit/part.ts";

export interface Script {
  command: string;
  /** The names of those that run with it. */
  needs: string[];
}

export interface Rule extends Script {
  name: string;
  from: number;
  to: number;
}

export const JSON_MANIFEST = /(^|\/)(package\.json|deno\.jsonc?)$/;
export const RULES_MANIFEST = /(^|\/)((GNU)?[Mm]akefile|\.?[Jj]ustfile)$/;
const isJust = (path: string) => /ustfile$/.test(path);

export function objectIn(text: string): Record<string, unknown> | null {
  try {
    const value = parseJsonc(text.replace(/^\ufeff/, ""));
    return isTable(value) ? value : null;
  } catch {
    return null;
  }
}

export const scriptsKey = (path: string): string => path.endsWith("package.json") ? "scripts" : "tasks";

/** A head that is no assignment, and the indented or continued lines after it. */
const RULE =
  /^@?([\w./%$][^:#\n]*)::?(?![:=])((?:\\\r?\n|.)*)((?:(?:\r?\n(?:#.*)?)*\r?\n[ \t](?:\\\r?\n|.)*)*)/gm;

export function rulesOf(path: string, text: string): Rule[] {
  return [...text.matchAll(RULE)].flatMap(({ 0: whole, 1: head, 2: rest, 3: body, index: from }) => {
    const [needs = "", ...inline] = rest!.split("#")[0]!.split(";");
    if (!isJust(path) && (head + needs).includes("=")) return [];
    const names = head!.trim().split(/\s+/).slice(0, isJust(path) ? 1 : undefined);
    const command = (inline.join(";") + body).replace(/^[ \t]+[@+-]*/gm, "").trim();
    const rule = { command, needs: needs.match(/[\w./-]+/g) ?? [], from, to: from + whole.length };
    return names.map((name) => ({ ...rule, name }));
  });
}

export const phonyIn = (rules: Rule[]): Set<string> =>
  new Set(rules.flatMap(({ name, needs }) => name === ".PHONY" ? needs : []));

function scriptsOf(path: string, text: string): Map<string, Script> {
  if (RULES_MANIFEST.test(path)) {
    const all = rulesOf(path, text);
    const [rules, phony] = [Map.groupBy(all, ({ name }) => name), phonyIn(all)];
    // A rule that makes a file belongs to the code.
    const isTask = (name: string) => isJust(path) || phony.has(name);
    return new Map(
      [...rules].filter(([name]) => !/^\.|[%$]/.test(name)).map(([name, same]) => [name, {
        command: same.map(({ command }) => command).filter(Boolean).join("\n"),
        needs: same.flatMap(({ needs }) => needs).filter(isTask),
      }]),
    );
  }
  const table = JSON_MANIFEST.test(path) ? objectIn(text)?.[scriptsKey(path)] : null;
  return new Map(
    Object.entries(isTable(table) ? table : {}).map(([name, value]) => {
      const { command, dependencies } = isTable(value) ? value : { command: value, dependencies: [] };
      const hooks = scriptsKey(path) === "scripts" ? [`pre${name}`, `post${name}`] : [];
      const needs = Array.isArray(dependencies) ? dependencies.map(String) : [];
      return [name, { command: typeof command === "string" ? command : "", needs: [...hooks, ...needs] }];
    }),
  );
}

/** The names that one simple command starts. They may end in a star. */
function startedBy(words: string[], path: string, names: string[]): string[] {
  const after = (runner: RegExp) => {
    const at = words.findIndex((word) => runner.test(word));
    return at < 0 ? null : words.slice(at + 1).filter((word) => !/^-|=/.test(word));
  };
  if (RULES_MANIFEST.test(path)) {
    const goals = after(isJust(path) ? /^just$/ : /^(g?make|\$\{?MAKE\}?)$/)?.filter((word) =>
      !/^\d*$/.test(word)
    );
    return goals?.length === 0 ? names.slice(0, 1) : goals ?? [];
  }
  const many = after(/^(npm-run-all2?|run-[sp])$/);
  if (many) return many;
  const given = after(/^(npm|pnpm|yarn|bun|deno|node|turbo)$/) ?? [];
  const run = given.findIndex((word) => /^(run(-script)?|task)$/.test(word));
  const short = words.flatMap((word) => /^(?:npm|pnpm|yarn):(.+)/.exec(word)?.slice(1) ?? []);
  if (run >= 0 || words.includes("--run") && words.includes("node")) return given.slice(run + 1, run + 2);
  // `deno test` and `bun test` are runners of their own.
  if (!words.some((word) => /^(npm|pnpm|yarn)$/.test(word))) return short;
  return given.some((word) => /^(t|tst|test)$/.test(word)) ? ["test"] : given.slice(0, 1);
}

/** The scripts that `commands` start, directly or through each other. */
export function reachedBy(path: string, text: string, commands: string[]): Map<string, Script> {
  const scripts = scriptsOf(path, text);
  const names = [...scripts.keys()];
  const namesIn = (command: string) =>
    command.replaceAll("$(MAKE)", "make").split(/[;&|()\n`]+/)
      .flatMap((part) => startedBy(part.replace(/\d?[<>].*/, "").match(/[^\s"'\\]+/g) ?? [], path, names))
      .flatMap((name) =>
        name.endsWith("*") ? names.filter((it) => it.startsWith(name.split("*")[0]!)) : [name]
      );
  const reached = new Map<string, Script>();
  // A set's loop also visits what is added on the way.
  const wanted = new Set(commands.flatMap(namesIn));
  for (const name of wanted) {
    const script = scripts.get(name);
    if (!script) continue;
    reached.set(name, script);
    for (const next of [...script.needs, ...namesIn(script.command)]) wanted.add(next);
  }
  return reached;
}
