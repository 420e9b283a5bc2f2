// tox and pre-commit fetch environments of their own as they run. So a gate is the command inside, and what
// they would install goes to the set-up.
import { join } from "pathe";
import { lineOf, operandsOf, UNKNOWN, valuesOf } from "../base/shell.ts";
import { isTable, listOf, type Table, tableAt, textOf, textsOf, type Tree } from "../base/tree.ts";
import type { Runner } from "./task.ts";

/** The sections of an INI file, with each value as its lines. */
export function iniSections(text: string): Map<string, Map<string, string[]>> {
  const sections = new Map<string, Map<string, string[]>>();
  let [section, value] = [new Map<string, string[]>(), [] as string[]];
  for (const line of text.replace(/\\\n[ \t]*/g, " ").split("\n")) {
    if (line.length > 4000 || /^\s*([#;]|$)/.test(line)) continue;
    const [, name] = /^\[([^\]]+)\]/.exec(line) ?? [];
    const [, key, first = ""] = /^([\w-]+)\s*[=:](.*)/.exec(line) ?? [];
    if (name) sections.set(name, section = new Map());
    else if (key) section.set(key.replace(/[_-]/g, ""), value = first.trim() ? [first.trim()] : []);
    else value.push(line.replace(/\s#.*/, "").trim());
  }
  return sections;
}

interface Tox {
  source: string;
  /** The environments that have settings of their own. */
  names: string[];
  /** Those that a plain `tox` runs. */
  listed: string[];
  /** A setting's lines for an environment. The key has no underscores. */
  setting(env: string, key: string): string[];
}

function fromIni(source: string, text: string): Tox {
  const sections = iniSections(text);
  const namesOf = (section: string) =>
    section.replace(/^testenv:|[{}]/g, "").split(",").map((name) => name.trim());
  const own = [...sections.keys()].filter((name) => name.startsWith("testenv:"));
  const linesOf = (lines: string[], env: string, depth: number): string[] =>
    lines.slice(0, depth > 0 ? 30 : 200).flatMap((line) => {
      const [, condition, rest = line] = /^([\w!{},.-]+):\s+(.*)/.exec(line) ?? [];
      const holds = (factor: string) =>
        env.split("-").includes(factor.replace("!", "")) !== factor.startsWith("!");
      if (condition && !condition.split(",").some((all) => all.split("-").every(holds))) return [];
      const [, section = "", key = ""] = /^\{\[([^\]]+)\](\w+)\}$/.exec(rest) ?? [];
      if (!section) return [rest];
      return depth > 1
        ? []
        : linesOf(sections.get(section)?.get(key.replaceAll("_", "")) ?? [], env, depth + 1);
    });
  return {
    source,
    names: own.flatMap(namesOf),
    listed: (sections.get("tox")?.get("envlist") ?? []).flatMap((line) => line.split(/[\s,]+/)),
    setting(env, key) {
      const section = own.find((name) => namesOf(name).includes(env)) ?? "";
      return linesOf(sections.get(section)?.get(key) ?? sections.get("testenv")?.get(key) ?? [], env, 0);
    },
  };
}

function fromToml(source: string, table: Table): Tox {
  const word = (part: unknown) =>
    isTable(part) ? (part.replace === "posargs" ? textsOf(part.default) : [UNKNOWN]) : [textOf(part)];
  return {
    source,
    names: Object.keys(tableAt(table, "env")),
    listed: textsOf(table.env_list ?? table.envlist),
    setting(env, key) {
      const all = Object.entries({ ...tableAt(table, "env_run_base"), ...tableAt(table, "env", env) });
      const value = all.find(([name]) => name.replaceAll("_", "") === key)?.[1];
      if (isTable(value)) return Object.entries(value).map(([name, each]) => `${name}=${textOf(each)}`);
      return listOf(value).map((each) =>
        Array.isArray(each) ? lineOf(each.flatMap(word).map(substituted).filter(Boolean)) : textOf(each)
      );
    },
  };
}

export function toxIn(tree: Tree, folder: string): Tox | null {
  const [ini, toml, project] = ["tox.ini", "tox.toml", "pyproject.toml"].map((name) => join(folder, name));
  if (tree.text(ini!).includes("[testenv")) return fromIni(ini!, tree.text(ini!));
  if (tree.has(toml!)) return fromToml(toml!, tree.toml(toml!));
  const table = tableAt(tree.toml(project!), "tool", "tox");
  if (table.legacy_tox_ini) return fromIni(project!, textOf(table.legacy_tox_ini));
  return Object.keys(table).length > 0 ? fromToml(project!, table) : null;
}

function substituted(line: string): string {
  const once = (text: string) =>
    text.replace(/(?<!\$)\{([^{}]*)\}/g, (_, inside: string) => {
      const [name = "", ...rest] = inside.split(":");
      if (name === "posargs") return rest.join(":");
      if (name === "env" || name === "tty") return rest.slice(1).join(":");
      const known = { toxinidir: ".", toxroot: ".", envpython: "python", "/": "/", "": ":" };
      return Object.entries(known).find(([key]) => key === name.replaceAll("_", ""))?.[1] ?? "$OAH_UNKNOWN";
    });
  return once(once(line)).replace(/(^| )\[\]/, "");
}

export const tox: Runner = ([program, ...args], { folder, env }, tree) => {
  const config = program === "tox" ? toxIn(tree, folder) : null;
  if (!config) return null;
  if (args.includes("--notest")) return { tasks: [], takes: "parts" };
  const named = [...valuesOf(args, "-e"), ...args.flatMap((arg) => /^-e(\w.*)/.exec(arg)?.[1] ?? [])];
  // Of the Pythons that it lists, the machine's own stands for all.
  const usual = [
    "py",
    ...config.listed.filter((name) => config.names.includes(name) && !/^py(py)?[\d.]*(-|$)/.test(name)),
  ];
  const names = (named.join(",") || env.TOXENV || usual.join(",")).split(",").map((name) =>
    name.includes("$") ? "py" : name
  );
  const tasks = names.map((name) => {
    const lines = (key: string) => config.setting(name, key).map(substituted);
    const listed = (key: string) => lines(key).flatMap((line) => line.split(/[\s,]+/)).filter(Boolean);
    const extras = listed("extras").join(",");
    const wanted = [
      ...lines("deps").flatMap((line) => /^(-[rce])\s*(.+)/.exec(line)?.slice(1) ?? [line]),
      ...listed("dependencygroups").flatMap((group) => ["--group", group]),
      ...lines("skipinstall")[0]?.toLowerCase() === "true" ? [] : ["-e", extras ? `.[${extras}]` : "."],
    ];
    return {
      name: /^py(py)?[\d.]*(-|$)/.test(name) ? "test" : name,
      source: config.source,
      folder,
      scripts: [
        lineOf(["pip", "install", ...wanted]),
        ...[...lines("commandspre"), ...lines("commands")].map((line) =>
          `cd ${lines("changedir")[0] ?? "."} && ${line.replace(/^-\s*(.*)/, "$1 || true")}`
        ),
      ],
      env: Object.fromEntries(
        lines("setenv").flatMap((line) => {
          const [, key, value = ""] = /^(\w+)\s*=\s*(.*)/.exec(line) ?? [];
          return key ? [[key, value]] : [];
        }),
      ),
      language: "python" as const,
    };
  });
  return { tasks, takes: "parts" };
};

/** The hooks that are one program from PyPI, in the form that only reports. */
const HOOKS = new Map([
  ["ruff", "ruff check --no-fix ."],
  ["ruff-check", "ruff check --no-fix ."],
  ["ruff-format", "ruff format --check ."],
  ["black", "black --check ."],
  ["isort", "isort --check-only ."],
  ["flake8", "flake8"],
]);

export const preCommit: Runner = ([program = "", verb, ...args], { folder }, tree) => {
  if (!/^(pre[-_]commit|prek)$/.test(program) || verb !== "run") return null;
  const source = ".pre-commit-config.yaml";
  const config = tree.yaml(source);
  const [only] = operandsOf(args, "--hook-stage --color -c --config --from-ref --to-ref");
  const scripts = listOf(config.repos).flatMap((repo) =>
    listOf(tableAt(repo).hooks).map((hook) => tableAt(hook)).flatMap((hook) => {
      const check = HOOKS.get(textOf(hook.id));
      // Without its own choice of files, the program would judge more than CI does.
      const isNarrowed = config.exclude || config.files || hook.exclude || hook.files || hook.stages;
      if (!check || isNarrowed || (only && only !== hook.id)) return [];
      const [, version] = /^v?(\d+\.[\d.]+)$/.exec(textOf(tableAt(repo).rev)) ?? [];
      const wanted = [
        check.split(" ")[0] + (version ? `==${version}` : ""),
        ...textsOf(hook.additional_dependencies),
      ];
      const options = textsOf(hook.args).filter((arg) => !/fix/.test(arg));
      return [lineOf(["pip", "install", ...wanted]), `${check} ${lineOf(options)}`];
    })
  );
  // The call itself stays among the parts, so that the user is told of the other hooks.
  const all = [...scripts, lineOf([program, verb, ...args])];
  return { tasks: [{ name: "lint", source, folder, scripts: all, language: "python" }], takes: "parts" };
};
