// What must be installed for a Python package's checks: what CI installs, or else what the manifests offer.
import { join, relative } from "pathe";
import { folderAt, operandsOf, valuesOf } from "../base/shell.ts";
import { tableAt, textsOf, type Tree } from "../base/tree.ts";
import { iniSections } from "../runners/python_tools.ts";
import type { Use } from "./package.ts";

export interface Needs {
  /** Requirement files, and folders to install, from the package's folder. */
  files: Set<string>;
  folders: Set<string>;
  extras: Set<string>;
  groups: Set<string>;
  names: Set<string>;
  /** `--all-extras` and `--all-groups`. */
  flags: Set<string>;
}

/** What CI installs for its own sake. */
const NOT_NEEDED =
  /^(pip|wheel|uv|poetry|pdm|pipenv|pipx|hatch|flit|tox|nox|virtualenv|twine|codecov|coveralls|pre-commit|pytest-github)\b/i;
const FOR_CHECKS = /^(tests?|testing|dev|develop|development)$/;
const REQUIREMENTS = /^(requirements([-_.](dev|tests?|testing))?|(dev|tests?)[-_]requirements)\.txt$/;
/** Only these are installed for being run. Another program's name may be a stranger's package on PyPI. */
const NAMED_AS_PACKAGE =
  /^(pytest|nose2|stestr|mypy|(based)?pyright|ty|pyrefly|black|isort|ruff|yapf|mdformat|flake8|pylint|py(code|doc)style|pyflakes|bandit|codespell|yamllint|maturin)$/;
const VALUED =
  "-r --requirement -c --constraint --group -i --index-url --extra-index-url -f --find-links --python -p " +
  "--upgrade-strategy --no-binary --only-binary --resolution --extra";

export const nameOf = (requirement: string): string =>
  /^[\w.-]*/.exec(requirement)![0].toLowerCase().replaceAll("_", "-");
export const mentions = (text: string, name: string): boolean =>
  new RegExp(`(?<![\\w.-])${name.replace(/\W/g, "[-_.]")}(?![\\w.-])`, "i").test(text);

function isInstallable(tree: Tree, folder: string): boolean {
  const { project, "build-system": system } = tree.toml(join(folder, "pyproject.toml"));
  return Boolean(project || system || tree.first(folder, "setup.py"));
}

/** The text of each extra and each dependency group, by its name. */
export function offersIn(
  tree: Tree,
  folder: string,
): Record<"extras" | "groups", [name: string, text: string][]> {
  const project = tree.toml(join(folder, "pyproject.toml"));
  const texts = (table: object) =>
    Object.entries(table).map(([name, value]): [string, string] => [name, textsOf(value).join("\n")]);
  const inScript = tree.text(join(folder, "setup.py")).split("extras_require")[1] ?? "";
  return {
    extras: [
      ...texts(tableAt(project, "project", "optional-dependencies")),
      ...texts(
        Object.fromEntries(
          iniSections(tree.text(join(folder, "setup.cfg"))).get("options.extras_require") ?? [],
        ),
      ),
      ...[...inScript.matchAll(/["'](\w{1,20})["']: ?\[([^\]]{0,2000})/g)].map((
        [, name, text],
      ): [string, string] => [name!, text!]),
    ],
    groups: texts(tableAt(project, "dependency-groups")),
  };
}

export function requirementFilesIn(tree: Tree, folder: string): string[] {
  const inside = (name: string, pattern: RegExp) =>
    tree.namesIn(join(folder, name)).filter((each) => pattern.test(each)).map((each) => join(name, each));
  return [
    ...inside(".", REQUIREMENTS),
    ...inside("requirements", /^(all|base|tests?|testing|dev|local)\.txt$/),
    ...inside("tests", REQUIREMENTS),
  ];
}

export function needsOf(tree: Tree, folder: string, { programs, installs }: Use): Needs {
  const [files, folders, extras, groups, names, flags] = Array.from({ length: 6 }, () => new Set<string>());
  const needs = { files, folders, extras, groups, names, flags } as Needs;
  const add = (to: Set<string>, items: string[]) =>
    items.filter((item) => /^[^$]+$/.test(item)).forEach((item) => to.add(item));
  const listed = (values: string[]) => values.flatMap((value) => value.split(/[\s,]+/));
  const fromHere = (path: string) => relative(`/${folder}`, `/${path}`) || ".";
  let isTold = false;

  for (const { command, words, at, role } of [...installs, ...programs]) {
    const own = role === "install" ? words : command.words.slice(0, at);
    add(needs.extras, listed(valuesOf(own, "--extra", "--extras", "-E")));
    add(
      needs.groups,
      listed(valuesOf(own, "--group", "--only-group", "-G", ...words[0] === "poetry" ? ["--with"] : [])),
    );
    add(needs.flags, own.filter((word) => /^--all-(extras|groups)$/.test(word)));
    if (role !== "install") add(needs.names, valuesOf(own, "--with"));
    if (role !== "install" || !own.includes("pip") || !own.includes("install")) continue;
    const args = own.slice(own.indexOf("install") + 1).flatMap((arg) =>
      /^-U?(r)(.*)/.exec(arg)?.slice(1).filter(Boolean).map((part, at) => at ? part : "-r") ?? [arg]
    );
    const paths = valuesOf(args, "-r", "--requirement").map((path) => folderAt(command.folder, path));
    add(needs.files, paths.filter((path) => tree.has(path) && !path.endsWith(".toml")).map(fromHere));
    for (const operand of operandsOf(args, VALUED)) {
      const [, path = "", more = ""] = /^([^[]*)(?:\[(.*)\])?/.exec(operand)!;
      const place = folderAt(command.folder, path);
      if (/^\.|\//.test(path) && isInstallable(tree, place)) {
        needs.folders.add(fromHere(place));
        if (place === folder) add(needs.extras, listed([more]));
      } else if (
        /^[a-z][^/*]*$/i.test(operand) && !NOT_NEEDED.test(operand) &&
        ![...needs.names].some((name) => nameOf(name) === nameOf(operand))
      ) {
        add(needs.names, [operand]);
      }
    }
    isTold ||= needs.files.size + needs.folders.size > 0 &&
      programs.some((program) => program.role === "test");
  }

  const offers = offersIn(tree, folder);
  if (!isTold) {
    add(needs.files, requirementFilesIn(tree, folder));
    if (isInstallable(tree, folder)) needs.folders.add(".");
    for (const kind of needs.extras.size + needs.groups.size === 0 ? ["extras", "groups"] as const : []) {
      const fitting = offers[kind].map(([name]) => name).filter((name) => FOR_CHECKS.test(name));
      const forTests = fitting.filter((name) => name.startsWith("test"));
      add(needs[kind], forTests.length > 0 ? forTests : fitting);
    }
  }
  for (const kind of ["extras", "groups"] as const) {
    if (needs.flags.has(`--all-${kind}`)) add(needs[kind], offers[kind].map(([name]) => name));
  }

  // A program that nothing installs would be the user's own, if there is one.
  const wanted = programs.flatMap(({ words, command }) => [
    ...NAMED_AS_PACKAGE.test(words[0]!) ? [words[0]!] : [],
    ...command.words.includes("coverage") ? ["coverage"] : [],
    ...words[0] === "pytest" && words.some((word) => word.startsWith("--cov")) ? ["pytest-cov"] : [],
  ]);
  for (const name of new Set(wanted)) {
    const chosen = (["extras", "groups"] as const).flatMap((kind) =>
      offers[kind].filter(([each]) => needs[kind].has(each))
    );
    const texts = [
      ...needs.names,
      ...chosen.map(([, text]) => text),
      ...[...needs.files].map((path) => tree.text(join(folder, path))),
    ];
    if (texts.some((text) => mentions(text, name))) continue;
    const [holder] = (["groups", "extras"] as const).flatMap((kind) =>
      offers[kind].filter(([, text]) => mentions(text, name)).map(([each]) => ({ kind, each }))
    );
    if (holder) needs[holder.kind].add(holder.each);
    else needs.names.add(name);
  }
  if (needs.extras.size > 0 && isInstallable(tree, folder)) needs.folders.add(".");
  return needs;
}
