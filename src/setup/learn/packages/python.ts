// Python's packages always go into `.venv` in the worktree, never into the user's own Python.
import { basename, dirname, join, relative } from "pathe";
import type { Platform } from "../../../platform/context.ts";
import { posixWord } from "../../../platform/shell_words.ts";
import { LOCK_FILES } from "../../../task/lock_files.ts";
import { lineOf } from "../base/shell.ts";
import { isAside, tableAt, textsOf, type Tree, upFrom } from "../base/tree.ts";
import { toxIn } from "../runners/python_tools.ts";
import { matching } from "../runners/workspaces.ts";
import { checkNamesAmong, type Package, type Use } from "./package.ts";
import { mentions, nameOf, needsOf, offersIn, requirementFilesIn } from "./python_needs.ts";

const MANIFEST = /^(pyproject\.toml|setup\.py|Pipfile|requirements\.txt|manage\.py|pytest\.ini|tox\.ini)$/;
const TEST_FILE = /^test.*\.py$|_test\.py$/;
const MAX_READ = 50;

function testCommand(tree: Tree, folder: string, all: string[]): string | null {
  const text = (name: string) => tree.text(join(folder, name));
  const settings = ["pyproject.toml", "setup.cfg", "tox.ini", "Pipfile", ...requirementFilesIn(tree, folder)];
  // unittest would find none of pytest's plain functions, and pass.
  const usesPytest = tree.first(folder, "pytest.ini", "conftest.py", "tests/conftest.py") ||
    text("pyproject.toml").includes("[tool.pytest") ||
    (all.length > 0 && settings.some((name) => text(name).includes("pytest"))) ||
    all.slice(0, MAX_READ).some((path) => /^(async )?def test|\bpytest\b/m.test(text(path)));
  const hasTests = all.length > 0 ||
    ["pytest.ini", ...settings].some((name) => /python_files|doctest/.test(text(name)));
  if (usesPytest) return hasTests ? "python -m pytest" : null;
  if (text("manage.py").includes("django")) return all.length > 0 ? "python manage.py test" : null;
  const start = ["tests", "test"].find((name) => all.some((path) => path.startsWith(`${name}/`))) ??
    (all.some((path) => !path.includes("/") || tree.first(folder, `${path.split("/")[0]}/__init__.py`))
      ? "."
      : null);
  return start && [
    "python -m unittest discover",
    start !== "." && `-s ${start}`,
    // Tests that form a package may import each other, which works only from the top.
    start !== "." && tree.first(folder, `${start}/__init__.py`) && "-t .",
    all.some((path) => !basename(path).startsWith("test")) && '-p "*test*.py"',
  ].filter(Boolean).join(" ");
}

function managerIn(tree: Tree, folder: string, { programs, installs }: Use) {
  const lock = LOCK_FILES.find(({ name, manifest }) =>
    /^(pyproject\.toml|Pipfile)$/.test(manifest) && tree.first(folder, name)
  );
  const tools = tableAt(tree.toml(join(folder, "pyproject.toml")), "tool");
  if (lock) {
    return {
      name: /uv|poetry|pdm|pipenv/.exec(lock.install!)![0],
      install: lock.install!,
      lock: tree.text(join(folder, lock.name)),
    };
  }
  if (tableAt(tools, "poetry").dependencies || tableAt(tools, "poetry").group) {
    return {
      name: "poetry",
      install: LOCK_FILES.find(({ name }) => name === "poetry.lock")!.install!,
      lock: tree.text(join(folder, "pyproject.toml")),
    };
  }
  if (tree.first(folder, "Pipfile")) {
    return {
      name: "pipenv",
      install: "PIPENV_VENV_IN_PROJECT=1 pipenv install --dev --skip-lock",
      lock: tree.text(join(folder, "Pipfile")),
    };
  }
  return {
    name: tools.uv || [...installs, ...programs.slice(0, 1)].some(({ command }) => command.words[0] === "uv")
      ? "uv"
      : "pip",
  };
}

function pythonPackage(tree: Tree, folder: string, tests: string[], platform: Platform): Package {
  const [python, bin] = platform === "windows" ? ["python", ".venv/Scripts"] : ["python3", ".venv/bin"];
  const project = tree.toml(join(folder, "pyproject.toml"));

  function setup(use: Use): string[] {
    const { files, folders, extras, groups, names, flags } = needsOf(tree, folder, use);
    const { name, install, lock } = managerIn(tree, folder, use);
    const each = (option: string, values: Iterable<string>) =>
      [...values].flatMap((value) => [option, value]);
    const pip = name === "uv"
      ? "uv pip install --python .venv"
      : `${install ? `${name} run python` : `${bin}/python`} -m pip install`;
    if (install) {
      const chosen = (kind: string, option: string, values: Set<string>) =>
        flags.has(`--all-${kind}`) ? [`--all-${kind}`] : each(option, values);
      const options = {
        uv: [
          ...tableAt(project, "tool", "uv").workspace ? ["--all-packages"] : [],
          ...chosen("extras", "--extra", extras),
          ...chosen("groups", "--group", groups.difference(new Set(["dev"]))),
        ],
        poetry: [...chosen("extras", "--extras", extras), ...chosen("groups", "--with", groups)],
        pdm: each("-G", [...extras, ...groups]),
      }[name] ?? [];
      const more = [...names].filter((wanted) => !mentions(lock, nameOf(wanted)));
      return [
        `${install} ${lineOf(options)}`.trim(),
        ...more.length > 0
          ? [`${name === "pdm" ? "pdm run python -m ensurepip && " : ""}${pip} ${lineOf(more)}`]
          : [],
      ];
    }
    const own = extras.size > 0 ? `.[${[...extras].join(",")}]` : ".";
    const rest = [
      ...each("-e", [...folders].map((path) => path === "." ? own : path.replace(/^(?!\.)/, "./"))),
      ...each("--group", groups),
      ...names,
    ];
    // A file with hashes allows nothing else in its install.
    const lines = [...[...files].map((path) => ["-r", path]), rest].filter((words) => words.length > 0);
    if (lines.length === 0) return [];
    return [
      name === "uv"
        ? "uv venv --allow-existing .venv"
        : `${python} -m venv .venv && echo '*' > .venv/.gitignore`,
      ...name === "pip" && groups.size > 0 ? [`${pip} 'pip>=25.1'`] : [],
      ...lines.map((words) => `${pip} ${lineOf(words)}`),
    ];
  }

  const { extras, groups } = offersIn(tree, folder);
  const declared = [
    ...[...extras, ...groups].map(([, text]) => text),
    ...requirementFilesIn(tree, folder).map((path) => tree.text(join(folder, path))),
  ];
  const hasRuff = (tableAt(project, "tool").ruff || tree.first(folder, "ruff.toml", ".ruff.toml")) &&
    mentions(declared.join("\n"), "ruff");
  const tox = toxIn(tree, folder);
  const test = testCommand(tree, folder, tests);
  return {
    language: "python",
    folder,
    manifest: tree.first(
      folder,
      "pyproject.toml",
      "setup.py",
      "Pipfile",
      "requirements.txt",
      "pytest.ini",
      "manage.py",
    ) ?? join(folder, tests[0] ?? "."),
    scripts: [],
    checks: [
      ...(tox ? ["py", ...checkNamesAmong(tox.names)] : []).map((name) => `tox -e ${name}`),
      ...test ? [test] : [],
      ...hasRuff ? ["ruff check ."] : [],
    ],
    setup,
    entry(use, from) {
      const { name, install } = managerIn(tree, folder, use);
      if (install && from === folder) return name === "uv" ? "uv run --no-sync " : `${name} run `;
      return setup(use).length === 0
        ? ""
        : `. ${posixWord(join(relative(`/${from}`, `/${folder}`), bin, "activate"))} && `;
    },
  };
}

export function pythonPackages(tree: Tree, platform: Platform): Package[] {
  const folders = new Set([
    ".",
    ...tree.foldersWith(MANIFEST).filter((folder) => !isAside(folder) && !/(^|\/)tests?$/.test(folder)),
  ]);
  const tests = Map.groupBy(
    tree.files.filter((path) => TEST_FILE.test(basename(path)) && !isAside(dirname(path), true)),
    (path) => upFrom(dirname(path)).find((folder) => folders.has(folder))!,
  );
  const globs = textsOf(tableAt(tree.toml("pyproject.toml"), "tool", "uv", "workspace").members);
  const members = tree.has("uv.lock") ? matching(".", globs, [...folders]) : [];
  return [...folders].map((folder) => {
    const own = (tests.get(folder) ?? []).map((path) =>
      folder === "." ? path : path.slice(folder.length + 1)
    );
    const found = pythonPackage(tree, folder, own, platform);
    return members.includes(folder) ? { ...found, workspace: ".", setup: () => [] } : found;
  });
}
