import assert from "node:assert/strict";
import { WHY } from "../../src/setup/learn/base/step.ts";
import { ACTIVE, assertChecks, ci, learnt, PIP, PYTEST, scripts, VENV } from "../support/learning.ts";

Deno.test("without CI, a task runner gives each kind of check once", () => {
  const { gates } = learnt({
    ...scripts({
      test: "node --test",
      "test:unit": "node --test unit",
      lint: "eslint .",
      "format:check": "prettier --check .",
      format: "prettier --write .",
      typecheck: "tsc",
      check: "npm run lint && npm run typecheck",
    }),
    Makefile: "test:\n\tnpm test\n",
  });
  assert.deepEqual(gates.map(({ kind, check }) => `${kind}: ${check}`), [
    "test: npm test",
    "types: npm run typecheck",
    "lint: npm run lint",
    "format: npm run format:check",
  ]);
});

Deno.test("a script that hides a fault is not taken, and its sound parts are", () =>
  assertChecks([
    [scripts({ test: "npm run unit", unit: "tape t.js", posttest: "npm audit" }), "npm run unit"],
    [
      scripts({ test: "npm run unit && npm run ship", unit: "ava", ship: "npm run up", up: "npm publish" }),
      "npm run unit",
    ],
    [scripts({ test: "jest --coverage && codecov" }), "npx --no-install jest --coverage"],
    [scripts({ test: "c8 mocha | coveralls" }), "npx --no-install c8 mocha"],
    [scripts({ pretest: "eslint --fix .", test: "node t.js" }), "node t.js"],
    [scripts({ pretest: "tsc", test: "mocha --watch" }), "npm run pretest && npx --no-install mocha"],
    [scripts({ test: "cross-env A=1 jest --watchAll" }), "npx --no-install cross-env A=1 jest"],
    [scripts({ test: "jest --watchAll=false" }), "npm test"],
    [
      { ...scripts({ test: "pnpm run '/^t:.*/'", "t:a": "ava", "t:b": "xo --fix" }), "pnpm-lock.yaml": "" },
      "pnpm run t:a",
    ],
    [scripts({ test: "vitest" }), "CI=true npm test"],
    [scripts({ test: "run-s test:*", "test:a": "ava", "test:b": "prettier -w ." }), "npm run test:a"],
    [scripts({ test: 'concurrently "npm:unit" "npm:dev"', unit: "ava", dev: "vite" }), "npm run unit"],

    [
      { "composer.json": { scripts: { test: ["@fix", "phpunit"], fix: "php-cs-fixer fix" } } },
      "vendor/bin/phpunit",
    ],
  ]));

Deno.test("the user is told why a check was left out", () => {
  for (
    const [all, why] of [
      [{ test: 'echo "Error: no test specified" && exit 1' }, WHY.nothing],
      [{ test: "npm run all", all: "echo no tests" }, WHY.nothing],
      [{ test: "true" }, WHY.nothing],
      [{ test: "jest || true" }, WHY.unheeded],
      [{ test: "jest -u" }, WHY.rewrites],
      [{ test: "nodemon --exec mocha" }, WHY.watches],
      [{ test: "playwright test" }, WHY.browser],
      [{ test: "docker compose run app jest" }, WHY.container],
      [{ test: "npx jest" }, WHY.network],
      [{ lint: "npm run js -- --fix", js: "eslint ." }, WHY.rewrites],
      [{ lint: "biome check --write" }, WHY.rewrites],
    ]
  ) {
    const { checks, whys } = learnt(scripts(all));
    assert.deepEqual([checks, Object.values(whys)], [[], [why]], JSON.stringify(all));
  }
});

Deno.test("Make's targets are followed through variables, prerequisites and other files", () =>
  assertChecks([
    [{ Makefile: "all:\ntest: all\n\tsh t.sh\n" }, "make test"],
    [{ Makefile: "test := 1\ntests:\n" }],
    [{ Makefile: "test:\n\t@echo no tests\n", "go.mod": "" }, "go test ./..."],
    [{ Makefile: "GO ?= go\r\ntest:\r\n\t$(GO) test \\\r\n\t  ./...\r\n", "go.mod": "" }, "make test"],
    [{ Makefile: "test: fmt unit\nfmt:\n\tgofmt -w .\nunit:\n\tgo test ./...\n" }, "make unit"],
    [{
      Makefile: "FLAGS = --fix\nlint:\n\t$(MAKE) js\ninclude a.mk\n",
      "a.mk": "js:\n\teslint ${FLAGS} .\n",
    }],
    [{ Makefile: "ifdef FIX\nFLAGS = --fix\nendif\nlint:\n\teslint $(FLAGS) .\n" }, "make lint"],
    [{ Makefile: "test: deploy\n\t./t\ndeploy:\n\t./up\n" }, "./t"],
    [{ Makefile: "test:\n\t-go test ./...\n" }],
    [{ Makefile: "test:\n\t./t.sh\n", "t.sh": "go test ./...\nif true; then git push; fi\n" }],
    [
      {
        Makefile: "test:\n\tcd a && pytest\n\tcd b && pytest\n",
        "a/requirements.txt": "",
        "b/requirements.txt": "",
      },
      `cd a && ${ACTIVE}pytest`,
      `cd b && ${ACTIVE}pytest`,
    ],
    [{ Makefile: "test:\n\tpytest\n", ...PYTEST }, `${ACTIVE}make test`],
    [{ Makefile: "test:\n\tpip install pytest\n\tpytest -q\n", ...PYTEST }, `${ACTIVE}pytest -q`],
    [{
      Makefile: "test:\n\t$(MAKE) -C web test\n",
      "web/Makefile": "test:\n\tnpm test\n",
      ...scripts({ test: "ava" }, {}, "web/"),
    }, "make test"],
  ]));

Deno.test("just's recipes are followed too", () =>
  assertChecks([
    [
      { justfile: "test *args:\n    cargo test {{args}}\n\nlint:\n    cargo clippy\n", "Cargo.toml": "" },
      "just test",
      "just lint",
    ],
    [
      { justfile: 'fix := "--fix"\nlint: style\n  cargo clippy {{ fix }}\nstyle:\n  cargo fmt --check\n' },
      "just style",
    ],
  ]));

Deno.test("tox gives its commands to the gates and its packages to the set-up", () => {
  const ini = `[testenv]
deps =
    pytest
    old: six==1.0
    -rrequirements/a.txt
setenv = MODE = strict
commands = pytest --basetemp={envtmpdir} {posargs:tests}
[testenv:lint]
skip_install = true
deps = flake8==7.0
commands = flake8 tests
`;
  const fromIni = learnt({ "tox.ini": ini, "setup.py": "", "requirements/a.txt": "", ...PYTEST });
  assert.deepEqual(fromIni.checks, [
    `${ACTIVE}MODE=strict pytest tests`,
    `${ACTIVE}MODE=strict flake8 tests`,
  ]);
  assert.deepEqual(fromIni.setup, [VENV, `${PIP} -r requirements/a.txt`, `${PIP} -e . pytest flake8==7.0`]);
  const toml = `[project]
[dependency-groups]
tests = ["pytest"]
[tool.tox.env_run_base]
dependency_groups = ["tests"]
commands = [["pytest", "-v", {replace = "posargs", default = [], extend = true}]]
`;
  const fromToml = learnt({
    "pyproject.toml": toml,
    "uv.lock": "pytest",
    ...ci("uv run --locked tox run -e py3.13"),
  });
  assert.deepEqual([fromToml.setup, fromToml.checks], [["uv sync --frozen --group tests"], [
    "uv run --no-sync pytest -v",
  ]]);
});

Deno.test("pre-commit's well-known hooks become checks that rewrite nothing", () => {
  const repos = [
    { repo: "a", rev: "v0.6.1", hooks: [{ id: "ruff", args: ["--fix"] }, { id: "ruff-format" }] },
    { repo: "b", rev: "v5.0.0", hooks: [{ id: "end-of-file-fixer" }] },
  ];
  const { checks, setup, whys } = learnt({
    ".pre-commit-config.yaml": { repos },
    ...ci({ uses: "pre-commit/action@v3" }),
  });
  assert.deepEqual(checks, [`${ACTIVE}ruff check --no-fix .`, `${ACTIVE}ruff format --check .`]);
  assert.deepEqual(setup, [VENV, `${PIP} ruff==0.6.1`]);
  assert.deepEqual(whys, { "pre-commit run --all-files": WHY.rewrites });
});

Deno.test("set-up never takes a program's name for a package's", () => {
  const { setup } = learnt({
    "tox.ini": "[testenv]\nskip_install = true\ncommands =\n  own-tool\n  pytest\n",
  });
  assert.deepEqual(setup, [VENV, `${PIP} pytest`]);
});
