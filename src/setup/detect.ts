import type { Platform } from "../platform/context.ts";
import { exists, listFolder, stat } from "../platform/files.ts";
import { unique } from "../platform/text.ts";
import { LOCK_FILES } from "../task/lock_files.ts";

function reader(root: string) {
  const has = (...names: string[]) => names.some((name) => exists(`${root}/${name}`));
  const text = (name: string) =>
    stat(`${root}/${name}`)?.isFile ? Deno.readTextFileSync(`${root}/${name}`) : "";
  return { has, text };
}

/** A manifest that does not parse is the project's own tools' matter; here it only means "nothing detected". */
function manifest(text: string): Record<string, Record<string, string> | undefined> {
  try {
    return JSON.parse(text.replace(/^\ufeff/, "")) ?? {};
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
  if (scripts?.test && !scripts.test.includes("no test specified")) {
    // react-scripts watches for ever unless it believes that it is in CI.
    return `${scripts.test.includes("react-scripts") ? "CI=true " : ""}${manager} test`;
  }
  if (manager === "pnpm" && has("pnpm-workspace.yaml")) return "pnpm --recursive --if-present test";
  return manager === "npm" && workspaces ? "npm test --workspaces --if-present" : null;
}

function pythonTests(root: string, platform: Platform): string | null {
  const { has, text } = reader(root);
  const python = has("uv.lock")
    ? "uv run python"
    : has("poetry.lock")
    ? "poetry run python"
    : platform === "windows"
    ? "python"
    : "python3";
  const isTest = ({ name }: Deno.DirEntry) => /^test.*\.py$/.test(name);
  const folder = ["tests", "test", "."].find((each) => listFolder(`${root}/${each}`).some(isTest));
  const sample = folder
    ? listFolder(`${root}/${folder}`).filter(isTest).map(({ name }) => text(`${folder}/${name}`))
    : [];
  const settings = ["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"].map(
    text,
  ).join();
  // unittest would find none of pytest's plain functions, and pass.
  const usesPytest = has("pytest.ini", "conftest.py", "tests/conftest.py") || settings.includes("pytest") ||
    sample.some((source) => /^(async )?def test|\bpytest\b/m.test(source));
  if (usesPytest) return `${python} -m pytest`;
  return folder ? `${python} -m unittest discover${folder === "." ? "" : ` -s ${folder}`}` : null;
}

export function detectTestCommand(root: string, platform: Platform): string | null {
  const { has, text } = reader(root);
  const deno = text("deno.json") + text("deno.jsonc");
  const others: [boolean, string][] = [
    [/"tasks"[^]*"test"\s*:/.test(deno), "deno task test"],
    [has("deno.json", "deno.jsonc"), "deno test"],
    [has("Cargo.toml"), "cargo test"],
    [has("go.mod"), "go test ./..."],
    [has("pom.xml"), has("mvnw") ? "./mvnw -B test" : "mvn -B test"],
    [has("build.gradle", "build.gradle.kts"), has("gradlew") ? "./gradlew test" : "gradle test"],
    [/^test\s*:/m.test(text("Makefile")), "make test"],
  ];
  return nodeTests(root) ?? others.find(([applies]) => applies)?.[1] ?? pythonTests(root, platform);
}

/** The commands that make a fresh worktree ready, one for each kind of manifest. */
export function detectSetup(root: string): string[] {
  const { has, text } = reader(root);
  const locks = LOCK_FILES.filter(({ name, install }) => install && has(name));
  const chosen = unique(locks.map((lock) => lock.manifest)).map((name) =>
    locks.find((lock) => lock.manifest === name)!
  );
  const { dependencies, devDependencies, workspaces } = manifest(text("package.json"));
  const isUnlocked = !chosen.some((lock) => lock.manifest === "package.json") &&
    (workspaces || Object.keys({ ...dependencies, ...devDependencies }).length > 0);
  return [...chosen.map((lock) => lock.install!), ...(isUnlocked ? ["npm install --no-package-lock"] : [])];
}
