// What well-known programs do. Each pattern is tried on a program's name followed by its arguments.
import { basename } from "pathe";
import { afterOptions } from "../../guard/shell.ts";
import type { Role } from "./base/reading.ts";
import { type Kind, type Language, WHY } from "./base/step.ts";

const starting = (...patterns: string[]) => new RegExp(`^(?:${patterns.join("|")})(?: |$)`);
/** Any further words, and then a space. */
const THEN = "(?: \\S+)*? ";

const UV_VALUED =
  "--group --only-group --no-group --extra --with --with-requirements --python -p --package --from";

/** Programs that start another, with their options that take a value. */
const LAUNCHERS: [RegExp, valued: string, Language?][] = [
  [starting("env|cross-env|time|exec|nice|corepack|xvfb-run|sudo|timeout \\d\\w*"), "-u -s --server-args"],
  [starting("dotenv|env-cmd"), "-e -c -f -v"],
  [starting("npx|bunx|bun x|(?:npm|pnpm|yarn) (?:exec|dlx)"), "-p --package", "node"],
  [
    starting("(?:nyc|c8)(?! (?:report|check-coverage|merge))"),
    "-r --reporter -x --exclude --include --require --lines",
    "node",
  ],
  [
    starting(
      "(?:pnpm|yarn|bun)(?: run)?(?= (?!(?:install|i|add|audit|publish|npm|test|build|config|global|-\\S*)(?: |$)))",
    ),
    "",
    "node",
  ],
  [starting("uv (?:tool )?run|uvx|(?:poetry|pdm|pipenv|pipx|rye) run"), UV_VALUED, "python"],
  [starting("coverage run"), "--source --rcfile --include --omit --context --data-file", "python"],
  [starting("python(?: -[WX] \\S+| -[a-zA-Z]\\S*)*? -[A-Za-z]*m"), "", "python"],
  [starting("bundle exec"), "", "ruby"],
  [starting("php(?: -d ?\\S+)*(?= \\S*(?:vendor/|bin/|\\.phar))|composer exec"), "", "php"],
  [starting("node(?: --\\S+)*(?= \\S*node_modules/)"), "", "node"],
  [starting("go tool"), "", "go"],
];

const programOf = (word: string) =>
  basename(word).replace(/\.(exe|cmd|bat|phar)$|(?<=.)@.*|(?<=^(python|pip))[\d.]+$/, "")
    .replace(/^(jest|mocha|eslint)\.js$/, "$1").replace(/^py\.test$/, "pytest").replace(/^_mocha$/, "mocha");

export interface Launch {
  /** The program that does the work, without its folder, and its arguments. */
  words: string[];
  /** Where it stands among the command's words. */
  at: number;
  language?: Language;
}

export function launchOf(all: string[]): Launch {
  let [rest, language]: [string[], Language?] = [all];
  for (let depth = 0; depth < 8; depth++) {
    const line = [programOf(rest[0] ?? ""), ...rest.slice(1, 12)].map((word) => word.replace(/\s/g, "_"))
      .join(" ");
    const launcher = LAUNCHERS.find(([pattern]) => pattern.test(line));
    if (!launcher) break;
    const next = afterOptions(rest.slice(launcher[0].exec(line)![0].trim().split(" ").length), launcher[1]);
    const at = next.findIndex((word) => !/^\w+=/.test(word));
    if (at < 0) break;
    [rest, language] = [next.slice(at), launcher[2] ?? language];
  }
  return { words: [programOf(rest[0] ?? ""), ...rest.slice(1)], at: all.length - rest.length, language };
}

const MAVEN = "mvnw?", GRADLE = "gradlew?", CARGO = "cargo(?: \\+\\S+)?(?: --?\\S+)*";

/** The first that fits counts. */
const ROLES: [Language | undefined, Partial<Record<Role, string>>][] = [
  [undefined, {
    chore:
      `\\S+ (?:--version|-V|version|--help)$|echo|printf|exit|:|set|shopt|ls|cat|pwd|env|printenv|which|command|\\[|test|` +
      "mkdir|mkdirp|rm|rimraf|del|chmod|touch|tee|sleep|source|\\.|date|nproc|grep|head|tail|sort|wc|tr|cut|awk|dirname|uname|" +
      "git (?:diff|status|ls-files|rev-parse|log|grep)|go (?:env|list|clean|mod (?:download|verify))|" +
      "cover|coverage|nyc|c8|istanbul report|" +
      // These cannot fail for what they find.
      `(?:flake8|ruff|pylint|pytest|jest)${THEN}(?:--exit-zero|--collect-only|--listTests)|black(?!${THEN}--check)${THEN}--diff`,
    lint:
      "shellcheck|yamllint|actionlint|hadolint|typos|swiftlint|mix credo|(?:dart|flutter) analyze|(?:pre-commit|prek) run",
    format: "shfmt|dprint|taplo (?:fmt|format)|clang-format|stylua|mix format|dart format|terraform fmt",
    test:
      "make (?:check|test)$|ctest|bats|busted|prove|(?:mix|swift|dart|flutter|meson|bazel|stack|cabal|sbt|lein|zig build) test",
    // A Makefile that is tracked is followed, so these are for one that the build writes.
    build:
      "make(?: -j ?\\d*)?$|cmake|meson|ninja|configure|autoreconf|autogen.sh|(?:swift|zig) build|mix compile",
  }],
  ["node", {
    install: `(?:npm|pnpm|bun|yarn)(?: --?\\S+)* (?:ci|install|i|add|clean-install)|yarn(?: --\\S+)*$`,
    test:
      "jest|vitest(?! bench)|mocha|ava|tap|tape|uvu|jasmine|qunit|borp|lab|karma|wtr|web-test-runner|testem|" +
      `node${THEN}--test|tsx${THEN}--test|(?:bun|react-scripts|craco|ng|playwright|hardhat|ember) test|cypress run|vue-cli-service test:unit`,
    types:
      `(?:tsc|vue-tsc|tsgo)${THEN}--noEmit|tsd|tstyche|attw|svelte-check|flow|astro check|nuxi typecheck`,
    lint:
      "eslint|oxlint|xo|standard|semistandard|jshint|tslint|stylelint|markdownlint(?:-cli2)?|knip|publint|cspell|eclint|evalmd|" +
      "biome (?:check|ci|lint)|(?:next|ng|expo|vue-cli-service) lint",
    format: "prettier|oxfmt|biome format",
    build: "tsc|vue-tsc|tsup|tsdown|rollup|webpack|esbuild|babel|swc|unbuild|microbundle|bunchee|" +
      "(?:vite|next|nuxt|nuxi|nest|ng|astro|react-scripts|bun|ncc) build|prisma generate|svelte-kit sync|nuxi prepare",
  }],
  ["deno", {
    install: "deno (?:install|cache)",
    test: "deno test",
    types: "deno check",
    lint: "deno lint",
    format: "deno fmt",
  }],
  ["python", {
    install:
      "(?:uv )?pip (?:install|sync)|pip-sync|(?:uv|pdm|poetry|pipenv|rye) (?:sync|install)|(?:uv )?venv|virtualenv|flit install",
    test:
      "pytest|unittest|nose2|nosetests|stestr|(?:python )?(?:\\S*/)?manage.py test|django(?:-admin)? test",
    types: "mypy|stubtest|pyright|basedpyright|(?:ty|pyrefly) check",
    format: "black|isort|ruff format|yapf|mdformat",
    lint: "ruff|flake8|pylint|pycodestyle|pyflakes|pydocstyle|bandit|codespell",
    build: "python setup.py build_ext|maturin develop",
  }],
  ["go", {
    test: "(?:rich)?go test|gotestsum|ginkgo",
    lint: "go vet|golangci-lint run|staticcheck|revive|golint",
    format: "gofmt|gofumpt|goimports|go fmt",
    build: "go build",
  }],
  ["rust", {
    test: `${CARGO} (?!.* --no-run)(?:test|t|nextest run|llvm-cov|tarpaulin)`,
    lint: `${CARGO} clippy`,
    format: `${CARGO} fmt|rustfmt`,
    build: `${CARGO} (?:build|check)`,
  }],
  ["java", {
    build: `${MAVEN}${THEN}-D(?:skipTests|maven.test.skip)(?:=true)?|${GRADLE}${THEN}(?:-x test|assemble)`,
    test:
      `${MAVEN}${THEN}(?:test|verify|package|install)|${GRADLE}${THEN}(?:\\S*:)?(?:test\\w*|\\w+Test|check|build)`,
    format: `(?:${MAVEN}|${GRADLE})${THEN}spotless(?::check|Check)`,
    lint: `(?:${MAVEN}|${GRADLE})${THEN}(?:checkstyle\\S*|ktlintCheck|detekt|lint\\w*)`,
  }],
  ["dotnet", {
    install: "dotnet (?:tool )?restore",
    test: "dotnet test",
    format: "dotnet (?:format|csharpier)",
    build: "dotnet build",
  }],
  ["php", {
    install: "composer (?:install|update|require)|php artisan key:generate",
    test: "phpunit|simple-phpunit|pest|paratest|behat|phpspec|codecept run|php artisan test",
    types: "phpstan|psalm",
    lint: "phpcs|parallel-lint",
    format: "php-cs-fixer|pint",
  }],
  ["ruby", {
    install: "bundle (?:install|config)|bundle$",
    lint: "rubocop|standardrb|rake (?:rubocop|standard|lint)",
    test: `rspec|cucumber|(?:rake|rails)${THEN}(?:test|spec)(?::(?!prepare)\\S+)?|rake(?: default)?$`,
    types: "srb tc|steep check",
    build: "rake compile",
  }],
];

const ROLE_PATTERNS = ROLES.flatMap(([language, roles]) =>
  Object.entries(roles).map(([role, pattern]) => ({
    language,
    role: role as Role,
    pattern: starting(pattern),
  }))
);

const INTERPRETERS: Record<string, Language> = {
  node: "node",
  python: "python",
  php: "php",
  ruby: "ruby",
  go: "go",
  cargo: "rust",
};

const MAX_WORDS = 100;
const lineFor = (words: string[]) =>
  words.slice(0, MAX_WORDS).map((word) => word.slice(0, 200).replace(/\s/g, "_") || "_").join(" ");

export function roleOf(words: string[]): { role: Role; language?: Language } {
  const line = lineFor(words);
  const { role = "other", language } = ROLE_PATTERNS.find(({ pattern }) => pattern.test(line)) ?? {};
  return {
    role,
    language: language ?? (Object.hasOwn(INTERPRETERS, words[0]!) ? INTERPRETERS[words[0]!] : undefined),
  };
}

const without = (programs: string, flags: string) => `(?:${programs})(?!${THEN}(?:${flags})(?:[ =]|$))`;

const FAULTS: [why: string, RegExp][] = [
  [
    WHY.publishes,
    starting(
      `(?:npm|pnpm|yarn|bun|cargo|poetry|uv|hatch|flit|pdm|lerna|changeset|deno|jsr|vsce|dotnet)(?: npm| -\\S+)* publish`,
      `(?:git|docker|gem|helm|(?:dotnet )?nuget) push|git (?:commit|tag)|twine upload|npm version`,
      "semantic-release|release-it|np|goreleaser|gh-pages|gh|vercel|netlify|surge|heroku|kubectl|aws|gcloud|az|scp|ssh|ansible-playbook",
      `(?:${MAVEN}|${GRADLE}|rake|mkdocs|wrangler|firebase|serverless|sls|cdk|fly|flyctl|cap|sam|terraform|pulumi|helm)${THEN}` +
        "(?:\\S*:)?(?:(?:gh-)?deploy|publish\\w*|release(?::\\w+)?|apply|up|upgrade)",
    ),
  ],
  [
    WHY.uploads,
    starting(
      `codecov\\S*|coveralls|goveralls|php-coveralls|codacy\\S*|cc-test-reporter|sonar-scanner|chromatic|percy|(?:${MAVEN}|${GRADLE})${THEN}\\S*(?:sonar|coveralls)\\S*`,
    ),
  ],
  [
    WHY.machine,
    starting(
      "apt(?:-get)?|brew|yum|dnf|apk|choco|snap|conda|systemctl|service|rustup|pipx|(?:go|cargo|gem|uv tool|dotnet tool) install",
      `(?:npm|pnpm|yarn|bun|composer|git config)${THEN}(?:-g|--global|global)|playwright install`,
    ),
  ],
  [
    WHY.network,
    starting(
      `(?:npm|pnpm|yarn(?: npm)?|bun|composer|bundle|${CARGO}) (?:audit|outdated|deny|semver-checks)|go get|go run \\S+@\\S+`,
      "curl|wget|git (?:clone|fetch|pull)|pip[-_]audit|safety|snyk|govulncheck|bundler?-audit|audit-ci|lychee|markdown-link-check|linkinator",
    ),
  ],
  [WHY.container, starting("docker|docker-compose|podman")],
  [
    WHY.browser,
    starting(
      "playwright test|cypress|karma|wtr|web-test-runner|wdio|testem|(?:ng|ember) test|rails test:system",
    ),
  ],
  [
    WHY.toolchain,
    starting(
      `cross|cargo \\+(?!stable)\\S+|${CARGO} (?:miri|hack|llvm-cov|tarpaulin|nextest)|cargo${THEN}(?:--target(?:=\\S+)?|-Z\\S*)|gotestsum|richgo`,
    ),
  ],
  [
    WHY.watches,
    starting(
      "nodemon|watchexec|entr|chokidar|onchange|ptw|pytest-watch|guard|cargo watch|dotnet watch|vite$",
      "(?:vite|next|nuxt|astro|webpack|ng|react-scripts) (?:dev|serve|start|preview)",
    ),
  ],
  [
    WHY.rewrites,
    starting(
      `(?!(?:ruff|eslint)${THEN}--diff)\\S+${THEN}(?:--fix(?:-only|=true)?|--write|--apply(?:-unsafe)?|--in-place|--auto-?correct\\S*|--update-?[sS]napshots?|--snapshot-update)`,
      `(?:prettier|gofmt|gofumpt|goimports|shfmt|codespell|typos)${THEN}-[sl]?w|(?:jest|vitest|ava)${THEN}(?:-u|--update)`,
      `(?:rubocop|standardrb)${THEN}-[aAx]|(?:sed|clang-format|yapf)${THEN}-i\\S*`,
      without(
        "black|isort|ruff format|mdformat|rustfmt|deno fmt|stylua|taplo (?:fmt|format)|mix format|terraform fmt|oxfmt",
        "--?check(?:-only|-formatted)?|-c|--diff",
      ),
      without(`${CARGO} fmt`, "--check"),
      without("dotnet (?:format|csharpier)", "--verify-no-changes|(?:--)?check"),
      without("php-cs-fixer fix|pint", "--dry-run|--test"),
      without("vue-cli-service lint", "--no-fix"),
      without("dart format", "(?:-o|--output)[ =]none"),
      without("go mod tidy", "-diff"),
      `go (?:fmt|generate)|dprint fmt|phpcbf|(?:pre-commit|prek) run|lint-staged|(?:${MAVEN}|${GRADLE})${THEN}spotless(?::apply|Apply)`,
    ),
  ],
  [WHY.unread, starting("nox|tox|hatch (?:run|test|fmt)")],
];

/** Any plugin can add a goal or a task that publishes, so only those that are known to stay on the machine count. */
const LOCAL_GOAL =
  /^(?:[\w.-]+:[\w.-]+:(?:[\d.]+:)?)?(?:clean|validate|compile|test-compile|test|package|integration-test|verify|install|(?:jacoco|dependency|enforcer|javadoc|surefire|failsafe):[\w-]+|[\w-]+:(?:check|validate))$/;
const LOCAL_TASK =
  /^(?:\S*:)?(?:clean|build|check|assemble\w*|classes|compile\w*|jar|javadoc|test\w*|lint\w*|detekt\w*|checkstyle\w*|jacoco\w*|kover\w*|\w+(?:Tests?|Check))$/;
const JVM_VALUED =
  /^(?:-(?:pl|P|D|T|f|s|rf|t|x|p|b|I|g)|--(?:projects|activate-profiles|file|settings|threads|exclude-task|tests|project-dir|console|warning-mode|max-workers))$/;
const SENDS =
  /^[-/](?!.*(?:skip|no-?|dry|false))[^=]*(?:push|publish|deploy)|^--scan$|^[-/]t(?:arget)?:\w*publish/i;

function mayPublish([program = "", ...args]: string[]): boolean {
  const known = /^mvnw?$/.test(program) ? LOCAL_GOAL : /^gradlew?$/.test(program) ? LOCAL_TASK : null;
  const goals = args.filter((arg, at) => !/^[-$]/.test(arg) && !JVM_VALUED.test(args[at - 1] ?? ""));
  return ((known !== null || program === "dotnet") && args.some((arg) => SENDS.test(arg))) ||
    (known !== null && !goals.every((goal) => known.test(goal)));
}

/** Why a program may not be in a gate. */
export function faultOf(words: string[]): string | undefined {
  const line = lineFor(words);
  return FAULTS.find(([, pattern]) => pattern.test(line))?.[0] ??
    (mayPublish(line.split(" ")) ? WHY.mayPublish : undefined);
}

/** The words that make a program wait for changes, or test only what has changed, unless a later word takes them back. */
export function watchWords([program = "", ...args]: string[]): string[] {
  if (args.some((arg) => /^--(watch(All)?=false|no-watch)$/.test(arg))) return [];
  return args.filter((arg, at) =>
    /^--(watch(All|-all)?(=true)?|looponfail)$/.test(arg) ||
    (/^(jest|vitest)$/.test(program) &&
      /^(-o|--(onlyChanged|onlyFailures|lastCommit|changed(Since=.*|=.*)?))$/.test(arg)) ||
    (arg === "-w" && /^(tsc|vue-tsc|mocha|vitest|ava|rollup|webpack|babel)$/.test(program)) ||
    (program === "vitest" && (arg === "--ui" || (at === 0 && /^(watch|dev)$/.test(arg))))
  );
}

const NAMES: [Kind | "publish" | "aside", RegExp][] = [
  ["publish", /^(deploy|publish|release)\b(?!.*\b(check|dry|test))/],
  [
    "aside",
    /\b(bench\w*|fuzz\w*|docs?|size|install|setup|clean|report|upload|download|start|serve|dev|prepare|update|deps|create|seed|wait|init|merge|notify)\b/,
  ],
  ["types", /\b(types?|typecheck\w*|typing|tsc|mypy)\b/],
  ["format", /\b((go)?fmt|format\w*|prettier)\b/],
  ["lint", /\b(\w*lint\w*|style|(go)?vet|clippy)\b/],
  ["build", /\b(build|compile|codegen|generate)\b(?!.*\btest)/],
  ["test", /\b((run|unit)?tests?|specs?|unit|coverage|cov|e2e)\b/],
  ["lint", /\b(checks?|verify|validate)\b/],
];

/** What the name of a script, target or step says of it. */
export function meaningOf(name: string): Kind | "publish" | "aside" | undefined {
  const words = name.slice(0, 200).toLowerCase().replaceAll("_", " ");
  return NAMES.find(([, pattern]) => pattern.test(words))?.[0];
}
