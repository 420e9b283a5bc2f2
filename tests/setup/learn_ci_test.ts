import assert from "node:assert/strict";
import { WHY } from "../../src/setup/learn/base/step.ts";
import { learnProject } from "../../src/setup/learn/project.ts";
import {
  ACTIVE,
  assertChecks,
  assertSetup,
  ci,
  job,
  learnt,
  PIP,
  PYTEST,
  scripts,
  VENV,
  WORKFLOW,
  workflow,
  writeProject,
} from "../support/learning.ts";
import { scratch } from "../support/unit.ts";

const NODE = scripts({ test: "jest", tidy: "eslint .", build: "tsc" });
const TIDY = "npm run tidy";
const SECRET = "${{ secrets.API_KEY }}";

Deno.test("CI's checks are the gates, in their folders and with their variables", () =>
  assertChecks([
    [
      { ...NODE, ...ci("npm ci\necho go\nnpm run tidy && npm test | tee log", "npm publish") },
      "npm test",
      TIDY,
    ],
    [{ ...NODE, ...ci("npm run build", "npm test") }, "npm run build && npm test"],
    [{ ...scripts({ build: "vite build" }), ...ci("npm run build") }, "npm run build"],
    [{ ...NODE, ...ci("npm run build", "npm test"), "dist/a.js": "" }, "npm test"],
    [
      ci("mkdir build && cd build\ncmake ..\nmake -j4\nctest"),
      "mkdir -p build && cd build && cmake .. && make -j4 && ctest",
    ],
    [
      { "CMakeLists.txt": "", ...ci("cmake -B build", "cmake --build build", "cd build && ctest") },
      "cmake -B build && cmake --build build && mkdir -p build && cd build && ctest",
    ],
    [
      { "CMakeLists.txt": "", ...ci("cmake -B build", "cmake --build build") },
      "cmake -B build && cmake --build build",
    ],
    [{ "go.mod": "", ...ci("go build ./...", "go test -race -coverprofile c.out ./...") }, "go test ./..."],
    [
      { "go.mod": "", ...ci('if [ -n "$(gofmt -l .)" ]; then exit 1; fi') },
      "go test ./...",
      'test -z "$(gofmt -l .)"',
    ],
    [{
      ...NODE,
      ...workflow({ a: job([{ run: "npm test", env: { TZ: "${{ env.ZONE }}" } }]) }, {
        env: { ZONE: "a b", FORCE_COLOR: 1 },
      }),
    }, "ZONE='a b' TZ='a b' npm test"],
    [
      { ...PYTEST, ...ci({ run: "pytest", env: { PYTHONPATH: "${{ github.workspace }}/src" } }) },
      `${ACTIVE}PYTHONPATH="$PWD/src" pytest`,
    ],
    ...[
      ci({ run: "npm test", "working-directory": "./web/" }),
      ci("cd web\nnpm test"),
      ci("for each in web; do (cd $each && npm test); done"),
      workflow({ a: job(["npm test"]) }, { defaults: { run: { "working-directory": "web" } } }),
      ci({ uses: "actions/checkout@v4", with: { path: "here" } }, {
        run: "npm test",
        "working-directory": "here/web",
      }),
    ].map((files) => [{ ...scripts({ test: "ava" }, {}, "web/"), ...files }, "cd web && npm test"]),
  ]));

Deno.test("a matrix gives its Linux entries, and what only CI knows is left out", () => {
  const matrix = (values, steps, more) => ({
    ...NODE,
    ...workflow({ a: job(steps, { strategy: { matrix: values }, ...more }) }),
  });
  assertChecks([
    [matrix({ task: ["test", "tidy"] }, ["npm run ${{ matrix.task }}"]), "npm run test", TIDY],
    [
      matrix({ os: ["windows-2025", "ubuntu-24.04"] }, ["npm test -- --name=${{ matrix.os }}"], {
        "runs-on": "${{ matrix.os }}",
      }),
      "npm test -- --name=ubuntu-24.04",
    ],
    [
      matrix({ v: [1, 2], include: [{ v: 2, lint: true }] }, [{ run: TIDY, if: "matrix.lint" }]),
      "npm test",
      TIDY,
    ],
    [matrix({ v: [1, 2], exclude: [{ v: 2 }] }, [{ run: TIDY, if: "matrix.v == 2" }]), "npm test"],
    [matrix({ part: [1, 2] }, ["npm test -- --shard=${{ matrix.part }}/2"]), "npx --no-install jest"],
    [
      matrix("${{ fromJSON(needs.a.outputs.all) }}", ["npm test -- ${{ matrix.file }}", TIDY]),
      "npm test",
      TIDY,
    ],
  ]);
});

Deno.test("only what CI runs for a change counts", () => {
  const when = (condition) => ({ ...NODE, ...ci({ run: TIDY, if: condition }) });
  const on = (events) => ({ ...NODE, ...workflow({ a: job([TIDY]) }, { on: events }) });
  const taken = [
    ...[
      "always()",
      "runner.os != 'Windows' && !cancelled()",
      "needs.a.outputs.b == 'true'",
      "${{ github.event_name == 'pull_request' }}",
    ].map(when),
    ...["push", { push: { branches: ["main"], tags: ["v*"] } }, { schedule: [], pull_request: null }].map(on),
  ];
  const left = [
    ...[
      false,
      "failure()",
      "runner.os == 'macOS'",
      "startsWith(github.ref, 'refs/tags/')",
      "github.event_name == 'schedule' && env.A",
    ].map(when),
    ...["release", { push: { tags: ["v*"] } }, ["schedule", "workflow_dispatch"], "workflow_call", {
      pull_request: { types: ["closed"] },
    }].map(on),
  ];
  assertChecks([
    ...taken.map((files) => [files, "npm test", TIDY]),
    ...left.map((files) => [files, "npm test"]),
  ]);
});

Deno.test("tests that need what a worktree lacks are not taken from any source", () => {
  for (
    const [steps, more, why] of [
      [["npm test"], { services: { db: { image: "postgres" } } }, WHY.services],
      [["docker compose up -d", "npm test"], {}, WHY.services],

      [["npm test"], { env: { KEY: SECRET } }, WHY.secret],
      [[{ run: "npm test", env: { KEY: SECRET } }], {}, WHY.secret],
      [[`KEY=${SECRET} npm test`], {}, WHY.secret],
    ]
  ) {
    const { checks, passedOver } = learnt({ ...NODE, ...workflow({ a: job(steps, more), b: job([TIDY]) }) });
    assert.deepEqual([checks, passedOver], [[TIDY], [{ command: "npm test", source: WORKFLOW, why }]]);
  }
  const live = scripts({ test: "jest", "test:live": "jest --config live.js" });
  assertChecks([
    [{ ...NODE, ...ci({ run: "npm test", env: { CODECOV_TOKEN: SECRET } }) }, "npm test"],
    [{ ...scripts({ lint: "eslint ." }), ...ci({ run: "npm run lint", "continue-on-error": true }) }],
    [{ ...NODE, ...workflow({ a: job([TIDY], { environment: "staging" }) }) }, "npm test"],
    [{ ...NODE, ...workflow({ "docs-site": job([TIDY]) }) }, "npm test"],
    [ci("flake8 --exit-zero", "pytest --collect-only", "black --diff .")],
    [{ ...live, ...ci({ run: "npm run test:live", env: { KEY: SECRET } }) }, "npm test"],
  ]);
});

Deno.test("a check is taken once, and what CI does not cover comes from the next source", () => {
  const all = scripts({
    test: "npm run lint && jest",
    lint: "eslint .",
    cover: "jest --coverage",
    typecheck: "tsc",
  });
  const { checks, whys } = learnt({
    ...all,
    "go.mod": "",
    ...ci("npm run lint", "npm test", "npm run cover"),
  });
  assert.deepEqual([checks, whys], [["npm test", "go test ./..."], { "npm run typecheck": WHY.notInCi }]);
  const files = { "tests/a/test_a.py": "", "tests/b/test_b.py": "" };
  assertChecks([
    [
      { ...scripts({ a: "jest unit", b: "jest api" }), ...ci("npm run a", "npm run b") },
      "npm run a",
      "npm run b",
    ],
    [
      { ...files, ...ci("pytest tests/a", "pytest tests/b") },
      `${ACTIVE}pytest tests/a`,
      `${ACTIVE}pytest tests/b`,
    ],
    [
      { ...files, ...ci("pytest tests/a", "pytest tests", "coverage run -m pytest tests") },
      `${ACTIVE}pytest tests`,
    ],
  ]);
});

Deno.test("the project's own workflows and actions are followed, and well-known actions are checks", () =>
  assertChecks([
    [
      {
        ...NODE,
        ...workflow({ a: { uses: "./.github/workflows/part.yml", with: { task: "tidy" } } }),
        ".github/workflows/part.yml": {
          on: { workflow_call: { inputs: { task: {}, flag: { default: "--ci" } } } },
          jobs: {
            a: job(["npm run ${{ inputs.task }}", {
              uses: "./.github/actions/a",
              with: { b: "${{ inputs.flag }}" },
            }]),
          },
        },
        ".github/actions/a/action.yml": {
          runs: { steps: [{ run: "npm test -- ${{ inputs.b }}" }, { uses: "./.github/actions/a" }] },
        },
      },
      "npm test -- --ci",
      TIDY,
    ],
    [
      { "go.mod": "", ...ci({ uses: "golangci/golangci-lint-action@v9" }) },
      "go test ./...",
      "golangci-lint run",
    ],
    [
      ci({ uses: "astral-sh/ruff-action@v3", with: { args: "format --check" } }),
      `${ACTIVE}ruff format --check .`,
    ],
    [
      { "Cargo.toml": "", ...ci({ uses: "dtolnay/rust-toolchain@nightly" }, "cargo fmt --check") },
      "cargo test",
    ],
  ]));

Deno.test("set-up takes CI's packages, but nothing that it installs on the machine", () =>
  assertSetup([
    [{
      ...NODE,
      "package-lock.json": "",
      ...ci("sudo apt-get install -y a", "npm i -g npm", "npm ci --legacy-peer-deps", "npm test"),
    }, "npm ci --legacy-peer-deps"],
    [
      {
        "setup.py": "",
        "ci.txt": "",
        ...ci(
          "pip install --user -U pip codecov mock\nif [ -f ci.txt ]; then pip install -r ci.txt; fi",
          "pip install .[fast]",
          "pytest --cov",
        ),
      },
      VENV,
      `${PIP} -r ci.txt`,
      `${PIP} -e '.[fast]' mock pytest pytest-cov`,
    ],
    [
      { ...NODE, ".env.example": "", ...ci("cp .env.example .env", "npm test") },
      "if [ ! -e .env ]; then cp .env.example .env; fi",
    ],
  ]));

Deno.test("GitLab's jobs are put together from anchors, extends, defaults and local files", () => {
  const { gates, whys } = learnt({
    ...scripts(
      { test: "jest", lint: "eslint .", types: "tsc", fmt: "prettier -c .", css: "stylelint a" },
      {},
      "web/",
    ),
    "ci/base.yml": ".base:\n  variables: {MODE: strict}\n.steps:\n  script: [npm run types]\n",
    ".gitlab-ci.yml": `\ufeffinclude: [{local: /ci/*.yml}, {remote: "https://a.invalid/a.yml"}]
variables: {APP: web}
default:
  before_script: ["cd $CI_PROJECT_DIR/$APP"]
.linting: &linting
  script: [npm run lint]
unit:
  extends: .base
  script: npm test
  rules:
    - {if: $CI_COMMIT_TAG, when: never}
    - if: '$CI_PIPELINE_SOURCE == "merge_request_event"'
lint:
  <<: *linting
types:
  script:
    - !reference [.steps, script]
tagged: {script: npm run fmt, only: [tags]}
versioned: {script: npm run fmt, rules: [{if: '$CI_COMMIT_TAG =~ /^v/'}]}
nights: {script: npm run fmt, rules: [{if: '$CI_PIPELINE_SOURCE == "schedule"'}]}
byhand: {script: npm run fmt, when: manual}
soft: {script: npm run css, allow_failure: true}
live: {script: "pytest --key $API_TOKEN"}
`.replaceAll("\n", "\r\n"),
  });
  assert.deepEqual(gates.map(({ check }) => check), [
    "cd web && APP=web MODE=strict npm test",
    "cd web && APP=web npm run types",
    "cd web && APP=web npm run lint",
  ]);
  assert.deepEqual(whys, { "cd web && npm run css": WHY.unheeded, "cd web && pytest --key …": WHY.secret });
});

Deno.test("a broken, endless or huge file hides no other source", () => {
  const laughs = Array.from({ length: 12 }, (_, at) => `a${at + 1}: &a${at + 1} [${`*a${at}, `.repeat(9)}]`)
    .join("\n");
  const texts = [
    "{",
    "- a",
    "on: push\njobs: {a: 7, b: {steps: [7, {run: [a]}]}}",
    `a0: &a0 a\n${laughs}`,
    "[".repeat(50_000),
    "a: b\n".repeat(500_000),
    "a: &a {extends: a, script: *a}",
  ];
  assertChecks([
    ...texts.map((text) => [{ ...NODE, [WORKFLOW]: text, ".gitlab-ci.yml": text }, "npm test"]),
    [{ ...NODE, ...workflow({ a: { uses: `./${WORKFLOW}` } }) }, "npm test"],
    [{ ...NODE, ...ci("(".repeat(20_000), "${{ " + "(".repeat(1500) + " }}") }, "npm test"],
  ]);
});

Deno.test("a repository of 50,000 files and 500 packages takes a few seconds at most", () => {
  using folder = scratch();
  const members = Array.from({ length: 500 }, (_, at) => `packages/p${at}/`);
  const files = Object.assign(
    { "package.json": { workspaces: ["packages/*"] } },
    ci("npm run lint --workspaces", "npm test --workspaces"),
    ...members.map((member) => scripts({ test: "jest", lint: "eslint ." }, {}, member)),
  );
  writeProject(folder.path, files);
  const sources = members.flatMap((member) =>
    Array.from({ length: 100 }, (_, at) => `${member}src/${at % 10}/${at}.ts`)
  );
  const start = performance.now();
  const { gates } = learnProject(folder.path, [...Object.keys(files), ...sources], "linux");
  assert.deepEqual(gates.map(({ kind }) => kind), ["test", "lint"]);
  assert.ok(performance.now() - start < 10_000);
});
