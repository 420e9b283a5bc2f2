import assert from "node:assert/strict";
import { join } from "node:path";
import { detectSetup, detectTestCommand } from "../../src/setup/detect.ts";
import { manifestOf } from "../../src/task/lock_files.ts";
import { put } from "../support/world.ts";

/** Calls `look` on a folder with these files; an object is written as JSON. */
function inProject(files, look) {
  const root = Deno.makeTempDirSync({ prefix: "oah-test-" });
  try {
    for (const [path, content] of Object.entries(files)) {
      put(join(root, path), typeof content === "string" ? content : JSON.stringify(content));
    }
    return look(root);
  } finally {
    Deno.removeSync(root, { recursive: true });
  }
}

function assertTests(cases, platform = "linux") {
  for (const [files, command] of cases) {
    assert.equal(
      inProject(files, (root) => detectTestCommand(root, platform)),
      command,
      JSON.stringify(files),
    );
  }
}

function assertSetup(cases) {
  for (const [files, commands] of cases) {
    assert.deepEqual(inProject(files, (root) => detectSetup(root)), commands, JSON.stringify(files));
  }
}

const testScript = (test) => ({ "package.json": { scripts: { test } } });
const DEPENDENT = { "package.json": { devDependencies: { pad: "1" } } };
const CASE = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n";
const PLAIN = "def test_a():\n    pass\n";

Deno.test("a package's test script runs through the manager that its lock file names", () =>
  assertTests([
    [testScript("jest"), "npm test"],
    [{ ...testScript("jest"), "pnpm-lock.yaml": "" }, "pnpm test"],
    [{ ...testScript("jest"), "yarn.lock": "" }, "yarn test"],
    // `bun test` is Bun's own runner, not the script.
    [{ ...testScript("jest"), "bun.lock": "" }, "bun run test"],
    [testScript("react-scripts test"), "CI=true npm test"],
    [{ "package.json": `\ufeff{"scripts":{"test":"jest"}}` }, "npm test"],
    [{ "package.json": { workspaces: ["a"] } }, "npm test --workspaces --if-present"],
    [{ "pnpm-lock.yaml": "", "pnpm-workspace.yaml": "" }, "pnpm --recursive --if-present test"],
  ]));

Deno.test("a placeholder or a broken manifest gives no command, and hides no other", () => {
  const broken = ["{", "null", "[]", '"text"', { scripts: null }, { scripts: { test: 7 } }, {
    scripts: { test: " " },
  }];
  assertTests([
    [{}, null],
    [testScript('echo "Error: no test specified" && exit 1'), null],
    [{ "package.json/x": "", tests: "a file" }, null],
    ...broken.map((text) => [{ "package.json": text, "go.mod": "" }, "go test ./..."]),
  ]);
  assertSetup(broken.map((text) => [{ "package.json": text }, []]));
});

Deno.test("other toolchains get their own test command, through a wrapper where there is one", () =>
  assertTests([
    [{ "Cargo.toml": "" }, "cargo test"],
    [{ "pom.xml": "" }, "mvn -B test"],
    [{ "pom.xml": "", mvnw: "" }, "./mvnw -B test"],
    [{ "build.gradle.kts": "", gradlew: "" }, "./gradlew test"],
    [{ Gemfile: "", ".rspec": "" }, "bundle exec rspec"],
    [{ Gemfile: "", Rakefile: "", "test/a_test.rb": "" }, "bundle exec rake test"],
    [{ "composer.json": { scripts: { test: ["phpunit"] } } }, "composer test"],
    [{ Makefile: "all:\ntest: all\n\tsh t.sh\n" }, "make test"],
    [{ Makefile: "test := 1\ntests:\n" }, null],
    [{ "deno.jsonc": '// tasks\n{ "tasks": { "test": "deno test -A" } }' }, "deno task test"],
    [{ "deno.json": { tasks: { test: { command: "deno test" } } } }, "deno task test"],
    [{ "deno.json": { tasks: { dev: "x" }, test: { include: ["src"] } } }, "deno test"],
  ]));

Deno.test("Python tests run under pytest wherever unittest would find none of them", () =>
  assertTests([
    { "tests/test_a.py": PLAIN },
    { "tests/unit/test_a.py": PLAIN },
    { "a_test.py": `async ${PLAIN}` },
    { "tests/test_a.py": CASE, "conftest.py": "" },
    { "pyproject.toml": "[tool.pytest.ini_options]\n" },
    { "manage.py": "import django", "requirements.txt": "pytest-django\n" },
  ].map((files) => [files, "python3 -m pytest"])));

Deno.test("Python runs in the environment that set-up makes", () => {
  const tools = { "uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv" };
  assertTests(
    Object.entries(tools).map((
      [lock, tool],
    ) => [{ [lock]: "", "pytest.ini": "" }, `${tool} run python -m pytest`]),
  );
  assertTests([[{ "pytest.ini": "" }, "python -m pytest"]], "windows");
  assertTests([[{ "manage.py": "import django" }, "python3 manage.py test"]]);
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
    const { stderr } = inProject(files, (cwd) =>
      new Deno.Command("/bin/sh", {
        ...{ args: ["-c", detectTestCommand(cwd, "linux")], cwd },
        ...{ clearEnv: true, env: { PATH: `/usr/bin:${Deno.env.get("PATH")}` } },
      }).outputSync());
    assert.match(new TextDecoder().decode(stderr), /^Ran 1 test .*\n\nOK$/m, JSON.stringify(files));
  }
});

Deno.test("set-up has one frozen install for each kind of manifest", () =>
  assertSetup([
    [{ ...DEPENDENT, "package-lock.json": "" }, ["npm ci"]],
    [{ ...DEPENDENT, "package-lock.json": "", "pnpm-lock.yaml": "" }, ["pnpm install --frozen-lockfile"]],
    [{ ...DEPENDENT, "deno.lock": "" }, ["deno install --frozen"]],
    [{ "yarn.lock": "", "uv.lock": "", "poetry.lock": "" }, [
      "yarn install --frozen-lockfile",
      "uv sync --frozen",
    ]],
    [{ "Cargo.lock": "", "go.sum": "" }, ["cargo fetch --locked", "go mod download"]],
    // pip would install into whichever Python is active, which may be the user's own.
    [{ "requirements.txt": "flask\n" }, []],
  ]));

Deno.test("without a tracked lock file, packages are installed and no lock file is made", () => {
  const unlocked = ["npm install --no-package-lock"];
  assertSetup([[DEPENDENT, unlocked], [{ "package.json": { workspaces: ["a"] } }, unlocked], [
    testScript("x"),
    [],
  ]]);
  const files = { ...DEPENDENT, "package-lock.json": "", "Cargo.lock": "" };
  assert.deepEqual(
    inProject(files, (root) => detectSetup(root, ["package-lock.json", "Cargo.lock"])),
    unlocked,
  );
});

Deno.test("a lock file is known by its whole name, in any folder", () => {
  const paths = ["web/yarn.lock", "go.sum", "my-yarn.lock", "yarn.lock/x", "package.json"];
  assert.deepEqual(paths.map(manifestOf), ["package.json", "go.mod", null, null, null]);
});
