/** The shell text that does what a well-known action does, from the action's inputs. */
const ACTIONS: Record<string, (input: (name: string, otherwise?: string) => string) => string> = {
  "golangci/golangci-lint-action": (input) =>
    `golangci-lint run ${input("args")}${input("only-new-issues") === "true" ? " $OAH_UNKNOWN" : ""}`,
  "dominikh/staticcheck-action": () => "staticcheck ./...",
  "astral-sh/ruff-action": (input) =>
    input("args") === "--version"
      ? ""
      : `${pinned("ruff", input("version"))}ruff ${input("args", "check")} ${input("src", ".")}`,
  "psf/black": (input) =>
    `${pinned("black", input("version"))}black ${input("options", "--check --diff")} ${input("src", ".")}`,
  "pre-commit/action": (input) => `pre-commit run ${input("extra_args", "--all-files")}`,
  "actions-rs/cargo": (input) =>
    `${input("use-cross") === "true" ? "cross" : "cargo"} ${input("command")} ${input("args")}`,
  "actions-rs/clippy-check": (input) => `cargo clippy ${input("args")}`,
  "actions-rust-lang/rustfmt": () => "cargo fmt --all --check",
  "gradle/gradle-build-action": (input) =>
    input("arguments") && `./gradlew ${input("arguments").replaceAll("\n", " ")}`,
  "nick-fields/retry": (input) => input("command"),
  "coactions/setup-xvfb": (input) => input("run"),
  "cypress-io/github-action": () => "cypress run",
};

const FORMER_NAMES: Record<string, string> = {
  "chartboost/ruff-action": "astral-sh/ruff-action",
  "nick-invision/retry": "nick-fields/retry",
};

const pinned = (name: string, version: string) =>
  /^\d[\d.]*$/.test(version) ? `pip install ${name}==${version}\n` : "";

export function scriptOfAction(action: string, inputs: Record<string, string>): string {
  const name = Object.hasOwn(FORMER_NAMES, action) ? FORMER_NAMES[action]! : action;
  return Object.hasOwn(ACTIONS, name)
    ? ACTIONS[name]!((key, otherwise = "") => inputs[key] || otherwise)
    : "";
}
