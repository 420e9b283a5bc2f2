import type { Tree } from "../learn/base/tree.ts";
import { action, type WorkflowStep } from "./steps.ts";

export interface Toolchain {
  name: string;
  /** They put its programs on the runner. */
  steps: WorkflowStep[];
  /** They install the project's packages, where its set-up does not. */
  packages: string[];
}

const REQUIREMENTS = ["requirements.txt", "requirements-dev.txt", "requirements-test.txt"];

/** The toolchains that a project's files and its commands call for. */
export function detectToolchains(tree: Tree, commands: string[]): Toolchain[] {
  const has = (...names: string[]) => names.some(tree.has);
  const { text } = tree;
  const starts = (programs: string) =>
    commands.some((command) => new RegExp(`(^|[\\s;&|(])(${programs})(\\s|$)`).test(command));
  const version = (tool: string, files: string[], otherwise: string) => {
    const file = files.find((name) => has(name));
    return file ? { [`${tool}-version-file`]: file } : { [`${tool}-version`]: otherwise };
  };
  const managers = ["uv", "poetry", "pdm", "pipenv"].filter(starts);
  const pip = [
    ...REQUIREMENTS.filter((name) => has(name)).map((name) => `-r ${name}`),
    ...has("setup.py") || /^\[(project|build-system)\]/m.test(text("pyproject.toml")) ? ["-e ."] : [],
    ...starts("pytest") ? ["pytest"] : [],
  ];
  const known: [applies: boolean, name: string, steps: WorkflowStep[], packages?: string[]][] = [
    [has("package.json") || starts("node|npm|npx|pnpm|yarn|bun"), "Node", [
      action("actions/setup-node", version("node", [".nvmrc", ".node-version"], "lts/*")),
      // Newer releases of Node come without corepack.
      ...starts("pnpm|yarn") ? [{ run: "npm install --global --force corepack && corepack enable" }] : [],
      ...starts("bun") ? [{ run: "npm install --global bun" }] : [],
    ]],
    [has("deno.json", "deno.jsonc") || starts("deno"), "Deno", [
      action("denoland/setup-deno", version("deno", [".dvmrc"], "v2.x")),
    ]],
    [
      has("pyproject.toml", "setup.py", "Pipfile", ...REQUIREMENTS) || starts("python3?|pytest") ||
      managers.length > 0,
      "Python",
      [
        action("actions/setup-python", version("python", [".python-version"], "3.x")),
        ...managers.length > 0 ? [{ run: `python -m pip install ${managers.join(" ")}` }] : [],
      ],
      managers.length === 0 && !starts("venv") && pip.length > 0
        ? [`python -m pip install ${pip.join(" ")}`]
        : [],
    ],
    [has("go.mod") || starts("go"), "Go", [action("actions/setup-go", version("go", ["go.mod"], "stable"))]],
    // GitHub's runners come with rustup and a stable Rust.
    [
      has("Cargo.toml") || starts("cargo"),
      "Rust",
      has("rust-toolchain.toml", "rust-toolchain") ? [{ run: "rustup toolchain install" }] : [],
    ],
    [
      has("pom.xml", "build.gradle", "build.gradle.kts") || starts("mvn|gradle|\\./mvnw|\\./gradlew"),
      "Java",
      [
        action("actions/setup-java", {
          distribution: "temurin",
          ...version("java", [".java-version"], "21"),
        }),
      ],
    ],
    // The runners have these as they come, but for Bundler.
    [starts("bundle"), "Ruby", [{ run: "command -v bundle || sudo gem install bundler" }]],
    [starts("composer"), "PHP", []],
    [starts("dotnet"), ".NET", []],
  ];
  return known.filter(([applies]) => applies).map(([, name, steps, packages = []]) => (
    { name, steps, packages }
  ));
}
