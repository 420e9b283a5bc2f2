import type { Platform } from "../platform/context.ts";
import { exists, listFolder, stat } from "../platform/files.ts";
import { parseJsonc } from "../platform/schema.ts";
import { unique } from "../platform/text.ts";
import { LOCK_FILES } from "../task/lock_files.ts";

export function reader(root: string) {
  const has = (...names: string[]) => names.some((name) => exists(`${root}/${name}`));
  const text = (name: string) =>
    stat(`${root}/${name}`)?.isFile ? Deno.readTextFileSync(`${root}/${name}`) : "";
  return { has, text };
}

/** A manifest that does not parse is the project's own tools' matter; here it only means "nothing detected". */
function manifest(
  text: string,
  parse: typeof parseJsonc = JSON.parse,
): Record<string, Record<string, unknown> | undefined> {
  try {
    return parse(text.replace(/^\ufeff/, "")) ?? {};
  } catch {
    return {};
  }
}

function nodeTests(root: string): string | null {
  const { has, text } = reader(root);
  const { scripts, workspaces } = manifest(text("package.json"));
  const manager = has("pnpm-lock.yaml")
    ? "pnpm"
    : has("yarn.lock")
    ? "yarn"
    : has("bun.lock", "bun.lockb")
    ? "bun run"
    : "npm";
  const script = typeof scripts?.test === "string" ? scripts.test.trim() : "";
  if (script && !script.includes("no test specified")) {
    // react-scripts watches for ever unless it believes that it is in CI.
    return `${/react-scripts|craco/.test(script) ? "CI=true " : ""}${manager} test`;
  }
  if (manager === "pnpm" && has("pnpm-workspace.yaml")) return "pnpm --recursive --if-present test";
  return manager === "npm" && workspaces ? "npm test --workspaces --if-present" : null;
}

/** The tools that keep a project's packages in an environment of their own, by lock file. */
const PYTHON_RUNNERS = {
  "uv.lock": "uv",
  "poetry.lock": "poetry",
  "pdm.lock": "pdm",
  "Pipfile.lock": "pipenv",
};

function pythonFiles(root: string, folder: string, depth: number): string[] {
  return listFolder(`${root}/${folder}`).flatMap(({ name, isDirectory }) =>
    isDirectory && depth > 0
      ? pythonFiles(root, `${folder}/${name}`, depth - 1)
      : /^test.*\.py$|_test\.py$/.test(name)
      ? [`${folder}/${name}`]
      : []
  );
}

function pythonTests(root: string, platform: Platform): string | null {
  const { has, text } = reader(root);
  const runner = Object.entries(PYTHON_RUNNERS).find(([lock]) => has(lock))?.[1];
  const python = runner ? `${runner} run python` : platform === "windows" ? "python" : "python3";
  const files = [["tests", 2] as const, ["test", 2] as const, [".", 0] as const]
    .map(([folder, depth]) => pythonFiles(root, folder, depth)).find((found) => found.length > 0) ?? [];
  const settings = [
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
    "requirements.txt",
    "requirements-dev.txt",
    "Pipfile",
  ];
  // unittest would find none of pytest's plain functions, and pass.
  const usesPytest = has("pytest.ini", "conftest.py", "tests/conftest.py") ||
    settings.some((name) => text(name).includes("pytest")) ||
    files.some((path) => /^(async )?def test|\bpytest\b/m.test(text(path)));
  if (usesPytest) return `${python} -m pytest`;
  if (text("manage.py").includes("django")) return `${python} manage.py test`;
  const folder = files[0]?.split("/")[0];
  if (!folder) return null;
  return [
    `${python} -m unittest discover`,
    folder !== "." && `-s ${folder}`,
    // Tests that form a package may import each other, which works only from the top.
    folder !== "." && has(`${folder}/__init__.py`) && "-t .",
    files.some((path) => !/\/test[^/]*$/.test(path)) && '-p "*test*.py"',
  ].filter(Boolean).join(" ");
}

export function detectTestCommand(root: string, platform: Platform): string | null {
  const { has, text } = reader(root);
  const deno = manifest(text("deno.json") || text("deno.jsonc"), parseJsonc);
  const others: [boolean, string][] = [
    [Boolean(deno.tasks?.test), "deno task test"],
    [has("deno.json", "deno.jsonc"), "deno test"],
    [has("Cargo.toml"), "cargo test"],
    [has("go.mod"), "go test ./..."],
    [has("pom.xml"), has("mvnw") ? "./mvnw -B test" : "mvn -B test"],
    [has("build.gradle", "build.gradle.kts"), has("gradlew") ? "./gradlew test" : "gradle test"],
    [has("Gemfile") && has(".rspec", "spec/spec_helper.rb"), "bundle exec rspec"],
    [has("Gemfile") && has("Rakefile") && has("test"), "bundle exec rake test"],
    [Boolean(manifest(text("composer.json")).scripts?.test), "composer test"],
    [/^test\s*:(?!:?=)/m.test(text("GNUmakefile") || text("Makefile")), "make test"],
  ];
  return nodeTests(root) ?? others.find(([applies]) => applies)?.[1] ?? pythonTests(root, platform);
}

/**
 * The commands that make a fresh worktree ready, one for each kind of manifest. A worktree lacks the
 * checkout's `untracked` files, so a lock file among them does not count.
 */
export function detectSetup(root: string, untracked: readonly string[] = []): string[] {
  const { has, text } = reader(root);
  const locks = LOCK_FILES.filter(({ name, install }) => install && has(name) && !untracked.includes(name));
  const chosen = unique(locks.map((lock) => lock.manifest)).map((name) =>
    locks.find((lock) => lock.manifest === name)!
  );
  const { dependencies, devDependencies, workspaces } = manifest(text("package.json"));
  // Deno installs what package.json names too.
  const isUnlocked = !chosen.some((lock) => lock.manifest === "package.json" || lock.name === "deno.lock") &&
    (workspaces || Object.keys({ ...dependencies, ...devDependencies }).length > 0);
  return [
    ...(has(".gitmodules") ? ["git submodule update --init --recursive"] : []),
    ...chosen.map((lock) => lock.install!),
    ...(isUnlocked ? ["npm install --no-package-lock"] : []),
  ];
}
