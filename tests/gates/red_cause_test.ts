// The files in red_outputs/ are what the real tools printed, each below its command.
import assert from "node:assert/strict";
import { redCause } from "../../src/gates/red_cause.ts";
import { readResults } from "../../src/gates/results.ts";

const textOf = (path) => Deno.readTextFileSync(new URL(`${path}.txt`, import.meta.url));
const SAME = { lacks: [], used: [], checkout: "/home/ada/내 repo", installs: [], setup: [], copy: [] };
const judge = (command, output, difference = {}) =>
  redCause({ command, output, tests: readResults(output, "/project") }, { ...SAME, ...difference });

function causeOf(name, difference = {}, change = (text) => text) {
  const [command, ...lines] = textOf(`red_outputs/${name}`).split("\n");
  return judge(command, change(lines.join("\n")), difference);
}

const WORKTREE = {
  "the program \\S+ is missing": "npm_program make_program uv_program bundler_gem",
  "\\S+ is not installed":
    "node_package node_esm_package jest_package eslint_plugin tsc_package pytest_package " +
    "pytest_absent pytest_plugin ruby_gem cargo_offline gcc_header",
  "has not been built": "node_built vitest_file",
  "wrong version": "yarn_engine pnpm_engine go_version cargo_version uv_python bundler_version mise_trust",
  "DATABASE_URL is not set": "pytest_variable",
  "network": "node_network npx_network pytest_network",
  "a service": "node_service jest_service pytest_service",
};
const CODE =
  "mocha_assert minitest_assert pytest_error eslint_finding prettier_finding ruff_finding ruff_format " +
  "cargo_format deno_lint mypy_type tsc_type go_vet gcc_error";

Deno.test("what a worktree lacks is named, also in colour, with CRLF, or behind a package's prefix", () => {
  const forms = [
    (text) => text,
    (text) => text.replace(/^(.+)$/gm, "\x1b[31m$1\x1b[0m\r"),
    (text) => text.replace(/^/gm, "web:test: "),
  ];
  for (const [what, names] of Object.entries(WORKTREE)) {
    for (const name of names.split(" ")) {
      for (const form of forms) {
        const { side, says } = causeOf(name, {}, form);
        assert.equal(side, "worktree", `${name}, ${form}`);
        assert.match(says[0], new RegExp(what), name);
      }
    }
  }
});

Deno.test("failed assertions, lint findings and compile errors are the code's, whatever else the checkout has", () => {
  const difference = { lacks: ["node_modules/", "notes.txt", "coverage/"] };
  for (const name of CODE.split(" ")) assert.equal(causeOf(name, difference).side, "code", name);
  const others =
    "bats cargo cargo_build deno deno_build go go_build go_panic jest jest_build mocha mocha_build " +
    "node24_spec node24_tap playwright pytest_build pytest_q tape unittest vitest vitest_build maven_from_docs";
  for (const name of others.split(" ")) {
    assert.equal(judge("test", textOf(`outputs/${name}`), difference).side, "code", name);
  }
  assert.equal(judge("node a.js", "Error: Cannot find module './gone'").side, "code");
});

Deno.test("a file that only the checkout has is named, with the line that brings it", () => {
  const cases = [
    ["node_env_file", ".env.test", ".env.test"],
    ["sh_source", ".env", ".env"],
    ["pytest_file", "data/", "data"],
    ["pytest_file", "api/data/big.csv", "api/data/big.csv"],
    ["pytest_variable", ".env", ".env"],
  ];
  for (const [name, path, copied] of cases) {
    const { side, says } = causeOf(name, { lacks: ["notes.txt", "test", path], copy: ["a.pem"] });
    assert.deepEqual([side, says.at(-1)], ["worktree", `    copy = ["a.pem", "${copied}"]`], name);
  }
  for (
    const [output, path] of [
      ["Error: Cannot find module './local'", "src/config/local.js"],
      ["E   ModuleNotFoundError: No module named 'app.secrets'", "app/secrets.py"],
      ["Error: ENOENT: no such file or directory, open '/w/t/시험 자료/a b.csv'", "시험 자료/"],
    ]
  ) assert.match(judge("test", output, { lacks: [path] }).says[0], new RegExp(`checkout has ${path}`));
  assert.equal(judge("test -e .env", "", { lacks: [".env"] }).side, "worktree");
});

Deno.test("built files are to be built and packages installed, never copied", () => {
  for (const [name, path] of [["node_built", "dist/"], ["go_embed", "web/dist/"]]) {
    assert.match(causeOf(name, { lacks: [path] }).says.join("\n"), /checkout has \S*dist\/[^]*builds it/);
  }
  const { says } = causeOf("npm_program", {
    lacks: ["web/node_modules/"],
    installs: ["npm ci"],
    setup: ["make"],
  });
  assert.match(says.join("\n"), /ava is missing[^]*web\/node_modules\/[^]*setup = \["make", "npm ci"\]/);
});

Deno.test("signs of both, or of neither, are not guessed at", () => {
  const names =
    "pytest_both pytest_assert jest_assert jest_logs node_assert node_env_file pytest_file sh_source";
  for (const name of names.split(" ")) assert.equal(causeOf(name).side, "unknown", name);
  const { side, says } = judge("./check", "no", { lacks: ["notes.txt", ".env"] });
  assert.equal(side, "unknown");
  assert.match(says.join("\n"), /cannot tell[^]*\.env, notes\.txt/);
});

Deno.test("the line that decides is shown, however far from the end it is", () => {
  const { shown } = judge("make", `sh: 1: protoc: not found\n${"more\n".repeat(200)}the end`);
  assert.deepEqual([shown[0], shown.at(-1), shown.length < 20], [
    "sh: 1: protoc: not found",
    "the end",
    true,
  ]);
});

Deno.test("a file that the code may read, and the worktree lacks, leaves all but a linter's findings in doubt", () => {
  const difference = { lacks: ["notes.txt", "odd.bin"], used: ["odd.bin"] };
  for (const name of ["mocha_assert", "minitest_assert", "pytest_error", "tsc_type", "gcc_error"]) {
    const { side, says } = causeOf(name, difference);
    assert.equal(side, "unknown", name);
    assert.match(says.join("\n"), /cannot tell[^]*should bring odd\.bin\.$/, name);
  }
  for (const name of ["eslint_finding", "prettier_finding", "ruff_finding"]) {
    assert.equal(causeOf(name, difference).side, "code", name);
  }
});

Deno.test("a failure that holds the checkout's folder as a value is not called the code's", () => {
  const sideWith = (line) => judge("test", `AssertionError: not equal\n${line}\n`).side;
  const doubts = [
    "'0' == '내 repo'",
    "- 내 repo",
    "got 0, want 내 repo",
    "did not match /내 repo$/",
    "- /home/ada/내 repo/src/a.js",
    'assert(statSync(".git").isDirectory())',
  ];
  for (const line of doubts) assert.equal(sideWith(line), "unknown", line);
  for (const line of ["> 내 repo@1.0.0 test", "at 내 repo/a.py:3"]) {
    assert.equal(sideWith(line), "code", line);
  }
});
