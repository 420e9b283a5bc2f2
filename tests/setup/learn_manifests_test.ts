import assert from "node:assert/strict";
import { learnProject } from "../../src/setup/learn/project.ts";
import { manifestOf } from "../../src/task/lock_files.ts";
import {
  ACTIVE,
  assertChecks,
  assertSetup,
  ci,
  learnt,
  PIP,
  PYTEST,
  scripts,
  VENV,
  writeProject,
} from "../support/learning.ts";
import { scratch } from "../support/unit.ts";

const JEST = scripts({ test: "jest" });
const DEPENDENT = { "package.json": { devDependencies: { pad: "1" } } };
const CASE = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n";

Deno.test("a package's test script runs through its own manager", () =>
  assertChecks([
    [JEST, "npm test"],
    [{ ...JEST, "pnpm-lock.yaml": "" }, "pnpm test"],
    [{ ...JEST, "yarn.lock": "" }, "yarn test"],
    [scripts({ test: "jest" }, { packageManager: "yarn@4.1.0" }), "yarn test"],
    // `bun test` is Bun's own runner, not the script.
    [{ ...JEST, "bun.lock": "" }, "bun run test"],
    [scripts({ test: "react-scripts test" }), "CI=true npm test"],
    [{ "package.json": `\ufeff{\r\n"scripts":{"test":"jest"}}` }, "npm test"],
  ]));

Deno.test("a broken manifest gives no command, and hides no other", () => {
  const broken = ["{", "null", "[]", '"text"', { scripts: null }, { scripts: { test: " " } }, {
    workspaces: [7, "", "["],
  }];
  assertChecks([
    [{}],
    [{ "package.json/x": "", tests: "a file" }],
    ...broken.map((
      text,
    ) => [{ "package.json": text, "pyproject.toml": text, "go.mod": "" }, "go test ./..."]),
  ]);
  assertSetup(broken.map((text) => [{ "package.json": text }]));
});

Deno.test("each toolchain gets its own test command, through a wrapper where there is one", () =>
  assertChecks([
    [{ "Cargo.toml": "" }, "cargo test"],
    [{ "pom.xml": "", "core/pom.xml": "" }, "mvn -B test"],
    [{ "pom.xml": "", mvnw: "" }, "./mvnw -B test"],
    [{ "build.gradle.kts": "", gradlew: "", "app/build.gradle.kts": "" }, "./gradlew test"],
    [{ Gemfile: "", ".rspec": "" }, "bundle exec rspec"],
    [{ Gemfile: "", Rakefile: "", "test/a_test.rb": "" }, "bundle exec rake test"],
    [{ "composer.json": { scripts: { test: ["phpunit"] } } }, "composer test"],
    [{ "composer.json": {}, "phpunit.xml.dist": "" }, "vendor/bin/phpunit"],
    [{ "My App.sln": "", "test/App.Tests/App.Tests.csproj": "" }, "dotnet test 'My App.sln' --no-restore"],
    [{ "src/A/A.csproj": "", "test/B/B.csproj": "xunit" }, "cd test/B && dotnet test B.csproj --no-restore"],
    [{ "deno.jsonc": '// tasks\n{ "tasks": { "test": "deno test -A" } }' }, "deno task test"],
    [{ "deno.json": { tasks: { test: { command: "deno test" } } } }, "deno task test"],
    [{ "deno.json": { tasks: { dev: "x" } }, "a_test.ts": "" }, "deno test"],
    [{ "deno.json": {} }],
  ]));

Deno.test("every language and nested package counts, but not what the project only shows or borrows", () => {
  const { gates, setup } = learnt({
    ...JEST,
    ...PYTEST,
    "도구 상자/go.mod": "",
    "도구 상자/a_test.go": "",
    ...scripts({ test: "ava" }, { dependencies: { a: "1" } }, "web/"),
    ...Object.assign(
      {},
      ...["examples/a/", "test/fixtures/a/", "vendor/a/", "docs/", "src/__fixtures__/"].map((folder) =>
        scripts({ test: "ava" }, { dependencies: { a: "1" } }, folder)
      ),
    ),
  });
  assert.deepEqual(gates.map(({ check, source }) => [check, source]), [
    ["npm test", "package.json"],
    [`${ACTIVE}python -m pytest`, "tests/test_a.py"],
    ["cd web && npm test", "web/package.json"],
    ["cd '도구 상자' && go test ./...", "도구 상자/go.mod"],
  ]);
  assert.equal(new Set(gates.map(({ title }) => title)).size, 4);
  assert.deepEqual(setup, ["cd web && npm install --no-package-lock", VENV, `${PIP} pytest`]);
});

Deno.test("a workspace is installed once and tested whole", () => {
  const members = {
    ...scripts({ test: "jest" }, {}, "packages/a/"),
    ...scripts({ test: "ava" }, {}, "packages/b/"),
  };
  const top = { "package.json": { workspaces: ["packages/*"] } };
  const crates = {
    "Cargo.toml": '[package]\nname = "a"\n[workspace]\nmembers = ["b"]\n',
    "b/Cargo.toml": "",
  };
  assertChecks([
    [{ ...top, ...members }, "npm run test --workspaces --if-present"],
    [
      { "pnpm-workspace.yaml": "packages: [packages/*]", ...members },
      "pnpm --recursive --if-present run test",
    ],
    [{ ...top, ...members, "yarn.lock": "" }, "cd packages/a && yarn test", "cd packages/b && yarn test"],
    [{ ...scripts({ test: "turbo run test" }, top["package.json"]), ...members }, "npm test"],
    [
      { ...top, ...members, ...scripts({ test: 'echo "no tests" && exit 1' }, {}, "packages/b/") },
      "cd packages/a && npm test",
    ],
    [
      { ...top, ...members, ...ci("npm test -w packages/a") },
      "npm run test --workspaces --if-present",
    ],
    [crates, "cargo test --workspace"],
    [{ ...crates, ...ci("cargo test --verbose") }, "cargo test --workspace --verbose"],
  ]);
  assertSetup([[{ ...top, ...members, "package-lock.json": "" }, "npm ci"]]);
});

Deno.test("Python tests run under pytest wherever unittest would find none of them", () =>
  assertChecks([
    PYTEST,
    { "tests/unit/test_a.py": "def test_a(): pass" },
    { "a_test.py": "async def test_a(): pass" },
    { "tests/test_a.py": CASE, "conftest.py": "" },
    { "tests/test_a.py": CASE, "pyproject.toml": "[tool.pytest.ini_options]\n" },
    { "app/tests.py": CASE, "manage.py": "import django", "requirements.txt": "pytest-django\n" },
  ].map((files) => [files, `${ACTIVE}python -m pytest`])));

Deno.test("Python runs in the environment that set-up makes in the worktree", () => {
  const tools = {
    "uv.lock": "uv run --no-sync",
    "poetry.lock": "poetry run",
    "pdm.lock": "pdm run",
    "Pipfile.lock": "pipenv run",
  };
  assertChecks(
    Object.entries(tools).map(([lock, run]) => [{ [lock]: "", ...PYTEST }, `${run} python -m pytest`]),
  );
  assert.deepEqual(learnt(PYTEST, "windows").checks, [". .venv/Scripts/activate && python -m pytest"]);
  const project =
    '[project]\nname = "a"\n[project.optional-dependencies]\ntest = ["pytest"]\ndocs = ["sphinx"]\n';
  assertSetup([
    [{ "requirements.txt": "flask\n" }, VENV, `${PIP} -r requirements.txt`],
    [{ "pyproject.toml": project, ...PYTEST }, VENV, `${PIP} -e '.[test]'`],
    [{ "pyproject.toml": project, "uv.lock": "pytest", ...PYTEST }, "uv sync --frozen --extra test"],
    [
      { "pyproject.toml": `${project}[tool.uv]`, ...PYTEST },
      "uv venv --allow-existing .venv",
      "uv pip install --python .venv -e '.[test]'",
    ],
    [{ "tests/test_a.py": CASE }],
  ]);
});

Deno.test("the unittest command really finds the tests of each layout", () => {
  const layouts = [
    { "test_a.py": CASE },
    { "test/test_a.py": CASE },
    { "tests/a_test.py": CASE },
    { "tests/__init__.py": "", "tests/data.py": "", "tests/test_a.py": `from . import data\n${CASE}` },
    { "tests/__init__.py": "", "tests/unit/__init__.py": "", "tests/unit/test_a.py": CASE },
  ];
  for (const files of layouts) {
    using folder = scratch();
    writeProject(folder.path, files);
    const { stderr } = new Deno.Command("/bin/sh", {
      ...{ args: ["-c", learnt(files).checks[0]], cwd: folder.path },
      ...{ clearEnv: true, env: { PATH: `/usr/bin:${Deno.env.get("PATH")}` } },
    }).outputSync();
    assert.match(new TextDecoder().decode(stderr), /^Ran 1 test .*\n\nOK$/m, JSON.stringify(files));
  }
});

Deno.test("set-up has one install for each package, with or without a lock file, and none on the machine", () =>
  assertSetup([
    [{ ...DEPENDENT, "package-lock.json": "" }, "npm ci"],
    [{ ...DEPENDENT, "package-lock.json": "", "pnpm-lock.yaml": "" }, "pnpm install --frozen-lockfile"],
    [{ ...DEPENDENT, "yarn.lock": "", ".yarnrc.yml": "" }, "yarn install --immutable"],
    [{ ...DEPENDENT, "deno.lock": "" }, "deno install --frozen"],
    [DEPENDENT, "npm install --no-package-lock"],
    [JEST],
    [
      { "Cargo.toml": "", "Cargo.lock": "", "go.mod": "", "go.sum": "" },
      "cargo fetch --locked",
      "go mod download",
    ],
    [{ "composer.json": {} }, "composer install --no-interaction"],
    [{ Gemfile: "" }, "bundle config set --local path .bundle && bundle install"],
    [{ Gemfile: "", ".bundle/config": "" }, "BUNDLE_PATH=.bundle bundle install"],
  ]));

Deno.test("a file that git does not track is not there", () => {
  using folder = scratch();
  writeProject(folder.path, { ...DEPENDENT, "package-lock.json": "", "Cargo.toml": "" });
  const { setup, gates } = learnProject(folder.path, ["package.json", "gone/package.json"], "linux");
  assert.deepEqual([setup, gates], [["npm install --no-package-lock"], []]);
});

Deno.test("the formatter is the project's own, and gets only the files that it knows", () => {
  const line = (files) => learnt(files).formatter?.([".oah/a b.md", "c.toml", "d.json"]) ?? null;
  const declares = (name) => ({ "package.json": { devDependencies: { [name]: "1" } } });
  assert.equal(line(JEST), null);
  assert.equal(
    line({ ...declares("prettier"), ".prettierrc": "" }),
    "node_modules/.bin/prettier --write '.oah/a b.md' d.json",
  );
  assert.equal(line({ "dprint.json": "" }), "dprint fmt --allow-no-files '.oah/a b.md' c.toml d.json");
  assert.equal(
    line({ ...declares("@biomejs/biome"), "biome.json": "", "taplo.toml": "" }),
    "taplo fmt c.toml && node_modules/.bin/biome format --write --no-errors-on-unmatched d.json",
  );
  assert.equal(learnt({ "taplo.toml": "" }).formatter(["a.md"]), "true");
});

Deno.test("a lock file is known by its whole name, in any folder", () => {
  const paths = ["web/yarn.lock", "go.sum", "my-yarn.lock", "yarn.lock/x", "package.json"];
  assert.deepEqual(paths.map(manifestOf), ["package.json", "go.mod", null, null, null]);
});

Deno.test("a Maven goal or Gradle task that may publish is never part of a gate", () => {
  const [maven, gradle] = [{ "pom.xml": "<project/>" }, { "build.gradle": "", gradlew: "" }];
  assertChecks([
    ...["verify jib:build", "verify docker:push", "verify -Dquarkus.container-image.push=true"]
      .map((words) => [{ ...maven, ...ci(`mvn -B ${words}`) }, "mvn -B test"]),
    ...["build jib", "test bootBuildImage --publishImage", "build --scan"]
      .map((words) => [{ ...gradle, ...ci(`./gradlew ${words}`) }, "./gradlew test"]),
    ...["mvn -B -pl core -P ci clean verify jacoco:report -Dmaven.deploy.skip=true"].map((
      line,
    ) => [{ ...maven, ...ci(line) }, line]),
    ...["./gradlew clean :a:check -x javadoc2"].map((line) => [{ ...gradle, ...ci(line) }, line]),
  ]);
});

Deno.test("a gate tests everything, fixes nothing, and has each environment of a plain tox", () => {
  const checks = (files) => learnt(files).gates.map(({ check }) => check.replace(ACTIVE, ""));
  assert.deepEqual(checks(scripts({ test: "jest --onlyChanged" })), ["npx --no-install jest"]);
  assert.deepEqual(checks({ "pyproject.toml": "[tool.ruff]\nfix = true\n", ...ci("ruff check .") }), [
    "ruff check --no-fix .",
  ]);
  const tox =
    "[tox]\nenvlist = py3{11,12}, lint\n[testenv]\ncommands = pytest\n[testenv:lint]\ncommands = mypy a\n";
  assert.deepEqual(checks({ "setup.py": "", ...PYTEST, "tox.ini": tox, ...ci("tox") }), ["pytest", "mypy a"]);
});

Deno.test("a program that is called by its path is not looked for on the machine", () => {
  const { gates } = learnt({ "composer.json": {}, ...ci("vendor/bin/phpstan analyse", "shellcheck a.sh") });
  assert.deepEqual(gates.map(({ needs }) => needs), [[], ["shellcheck"]]);
});
