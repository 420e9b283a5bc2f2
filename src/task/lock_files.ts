import { basename } from "pathe";

/** In order of preference where a project has several for one manifest. */
export const LOCK_FILES: readonly { name: string; manifest: string; install?: string }[] = [
  { name: "pnpm-lock.yaml", manifest: "package.json", install: "pnpm install --frozen-lockfile" },
  { name: "yarn.lock", manifest: "package.json", install: "yarn install --frozen-lockfile" },
  { name: "bun.lock", manifest: "package.json", install: "bun install --frozen-lockfile" },
  { name: "bun.lockb", manifest: "package.json", install: "bun install --frozen-lockfile" },
  { name: "package-lock.json", manifest: "package.json", install: "npm ci" },
  { name: "npm-shrinkwrap.json", manifest: "package.json", install: "npm ci" },
  { name: "deno.lock", manifest: "deno.json", install: "deno install --frozen" },
  { name: "uv.lock", manifest: "pyproject.toml", install: "uv sync --frozen" },
  {
    name: "poetry.lock",
    manifest: "pyproject.toml",
    install: "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install",
  },
  { name: "pdm.lock", manifest: "pyproject.toml", install: "pdm sync" },
  { name: "Pipfile.lock", manifest: "Pipfile", install: "PIPENV_VENV_IN_PROJECT=1 pipenv sync --dev" },
  { name: "Gemfile.lock", manifest: "Gemfile", install: "bundle install" },
  { name: "composer.lock", manifest: "composer.json", install: "composer install" },
  // Codex's sandbox has no network, so dependencies must be there before it starts.
  { name: "Cargo.lock", manifest: "Cargo.toml", install: "cargo fetch --locked" },
  { name: "go.sum", manifest: "go.mod", install: "go mod download" },
  { name: "requirements.txt", manifest: "requirements.in" },
];

/** The name of the manifest that `path` locks, or null if it is no lock file. */
export function manifestOf(path: string): string | null {
  const name = basename(path);
  return LOCK_FILES.find((lock) => lock.name === name)?.manifest ?? null;
}

const SETTINGS = /^(\..*|.*\.(patch|gemspec|gyp)|pnpm-workspace\.yaml|setup\.(py|cfg)|go\.work)$/;

/** Whether a file of this name may tell a package manager something, wherever it is. */
export function isPackageSetting(path: string): boolean {
  const name = basename(path);
  return SETTINGS.test(name) || LOCK_FILES.some((lock) => lock.name === name || lock.manifest === name);
}

const INSTALLED =
  /^(node_modules|\.?venv|vendor|\.bundle|\.yarn|\.pnp\..*|\.husky|__pycache__|.*\.egg-info)$/;

/** Whether a package manager makes this path, where a build would make others. */
export const isPackageFile = (path: string): boolean =>
  manifestOf(path) !== null || path.split("/").some((name) => INSTALLED.test(name));

const INSTALLS = new RegExp(`^(\\w+=\\S* )*(\\S*/)?(${
  [
    "(corepack )?(npm|pnpm|yarn|bun|deno) (ci|install|i)",
    "uv (sync|venv|pip install)",
    "((poetry|pdm|pipenv) run )?(python[\\d.]* -m )?(venv|pip3? install)",
    "(poetry|pdm|pipenv|bundle|composer) (install|sync)",
    "cargo fetch",
    "go mod download",
    // These change nothing.
    "cd|true|sleep",
  ].join("|")
})( [^|&;<>$\`]*)?$`);

/** Whether a command of the set-up does nothing but install packages. Any other may start a service, or empty a database. */
export const onlyInstalls = (command: string): boolean =>
  !command.includes("\n") &&
  command.replace(/^\((.*)\)$/, "$1").split("&&").map((part) => part.trim()).every((part) =>
    INSTALLS.test(part) || /^echo '\*' > \.venv\/\.gitignore$/.test(part)
  );
