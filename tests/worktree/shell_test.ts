import assert from "node:assert/strict";
import * as fc from "fast-check";
import { withoutColour } from "../../src/platform/text.ts";
import { redirect } from "../../src/worktree/environment.ts";
import { asForEveryone } from "../../src/worktree/shell_variables.ts";
import { withToolVersions } from "../../src/worktree/tool_versions.ts";
import { assertReady, mark, marks, plansCheck, SMOOTH } from "../support/first_day.ts";
import { makeWorld, put, World } from "../support/world.ts";

const HARMFUL = {
  ...{ NODE_ENV: "production", MIX_ENV: "prod", npm_config_omit: "dev", NPM_CONFIG_PRODUCTION: "true" },
  ...{ npm_config_prefix: "/u", YARN_PRODUCTION: "true", BUNDLE_WITHOUT: "test", COMPOSER_NO_DEV: "1" },
  ...{
    UV_NO_DEV: "1",
    UV_SYSTEM_PYTHON: "1",
    PIP_USER: "1",
    PIP_TARGET: "/u",
    POETRY_VIRTUALENVS_CREATE: "false",
  },
  ...{ FORCE_COLOR: "1", CLICOLOR_FORCE: "1", PY_COLORS: "1", CARGO_TERM_COLOR: "always", COLUMNS: "20" },
  ...{ LANGUAGE: "ko", LC_ALL: "ko_KR.UTF-8", LC_NUMERIC: "de_DE", PYTEST_ADDOPTS: "-x", DIRENV_DIFF: "x" },
};
const NEEDED = {
  ...{
    npm_config_registry: "r",
    npm_config_ignore_scripts: "true",
    PIP_INDEX_URL: "i",
    UV_INDEX_X_PASSWORD: "p",
  },
  ...{ HTTPS_PROXY: "p", BUNDLE_GEMS__EXAMPLE: "k", DATABASE_URL: "d", RAILS_ENV: "test", constructor: "c" },
};

Deno.test("what changes an install or an output goes, and what a project needs or names stays", () => {
  const env = { ...HARMFUL, ...NEEDED, LANG: "ko_KR.UTF-8" };
  assert.deepEqual(asForEveryone(env, "linux", []), { ...NEEDED, LANG: "C.UTF-8" });
  assert.equal(asForEveryone(env, "darwin", []).LANG, "en_US.UTF-8");
  fc.assert(
    fc.property(fc.subarray(Object.keys(env)), (kept) => {
      const given = asForEveryone(env, "linux", kept);
      for (const name of kept) assert.equal(given[name], env[name]);
      assert.deepEqual(asForEveryone(given, "linux", kept), given);
    }),
    { seed: 1 },
  );
  const flags = {
    GOFLAGS: "-v -tags=db -run=A -json",
    NODE_OPTIONS: "--test-reporter dot --max-old-space-size=9",
  };
  const { GOFLAGS, NODE_OPTIONS } = asForEveryone(flags, "linux", []);
  assert.deepEqual([GOFLAGS, NODE_OPTIONS], ["-tags=db", "--max-old-space-size=9"]);
});

Deno.test("the colours of tput, grep and gcc go, and so do the marks of a link", () => {
  const text = "\x1b[1;31ma\x1b(B\x1b[m \x1b[01m\x1b[Kb \x1b[38:5:1mc \x1b]8;;file:///d\x1b\\d\x1b]8;;\x07";
  assert.equal(withoutColour(text), "a b c d");
});

Deno.test("set-up, checks, hooks and workers get none of them, and a check's own colours do not hide its output", async () => {
  const notes = (who) => `env >"$WORLD/${who}.env"`;
  await using world = makeWorld({
    config: `[worktree]\nsetup = '${notes("setup")}'\n[gates]\ninput_env = ["COLUMNS"]`,
    standing: `${notes("check")}; ${mark("gems", '"$BUNDLE_PATH"')}`,
  }).script({
    ...SMOOTH,
    plan: [plansCheck(`sh src/hi.sh "$(printf '\\033[1mAda\\033[0m')"`, "Hello, Ada!")],
  });
  world.write(".git/hooks/pre-commit", `#!/bin/sh\n${notes("hook")}\n`, 0o755);
  Object.assign(world.env, HARMFUL, {
    HTTPS_PROXY: "p",
    BUNDLE_PATH: `${world.root}/my gems`,
    OAH_LANG: "en",
  });
  assertReady(await world.run());
  for (const file of ["../setup.env", "../check.env", "../hook.env", "../turns/initial.1.env"]) {
    const names = world.read(file).match(/^\w+(?==)/gm);
    assert.deepEqual(names.filter((name) => name in HARMFUL), ["COLUMNS"], file);
    assert.ok(names.includes("HTTPS_PROXY"), file);
  }
  for (const folder of marks(world, "gems")) assert.match(folder, /\/oah-gems$/);
});

/** The variables that a worktree gets. `files` are below a folder that holds `code/app`, `work/t` and `home`. */
async function pinned(files, own = {}) {
  await using world = new World();
  const [checkout, worktree] = [`${world.root}/code/app`, `${world.root}/work/t`];
  world.sh(`git init -q ${checkout} && git init -q ${worktree}`);
  for (const [path, text] of Object.entries(files)) {
    put(`${world.root}/${path}`, text.replace("ROOT", world.root));
  }
  const env = { ...world.env, ...own };
  const given = withToolVersions(env, { cwd: checkout, env, platform: "linux" }, { checkout, worktree });
  return Object.fromEntries(Object.entries(given).filter(([name, value]) => env[name] !== value));
}

Deno.test("versions from untracked files and from the folders above are handed on, the nearest first", async () => {
  assert.deepEqual(
    await pinned({
      "code/.tool-versions": "\ufeff# mine\r\nnodejs 18.0.0\r\ngolangci-lint\t1.2.3 system # two\r\n",
      "code/app/.tool-versions": "nodejs 20.1.0\n",
      "code/app/.python-version": "3.12.1\n3.11\n",
      "code/.ruby-version": "3.3.0\n",
      "code/rust-toolchain.toml": '[toolchain]\nchannel = "1.80"\n',
      ".java-version": "21\n",
    }),
    {
      ...{
        ASDF_NODEJS_VERSION: "20.1.0",
        ASDF_GOLANGCI_LINT_VERSION: "1.2.3 system",
        RBENV_VERSION: "3.3.0",
      },
      ...{ PYENV_VERSION: "3.12.1:3.11", UV_PYTHON: "3.12.1", RUSTUP_TOOLCHAIN: "1.80" },
    },
  );
  const asdfrc = { "home/.asdfrc": "legacy_version_file = yes\n", "code/.nvmrc": "v22.1.0\n" };
  assert.deepEqual(await pinned(asdfrc), { ASDF_NODEJS_VERSION: "22.1.0" });
  const override = {
    "home/.rustup/settings.toml": '[overrides]\n"ROOT/code/app" = "nightly"\n',
    "code/app/rust-toolchain": "stable",
    "work/t/rust-toolchain": "stable",
  };
  assert.deepEqual(await pinned(override), { RUSTUP_TOOLCHAIN: "nightly" });
});

Deno.test("the project's own version files keep their say, and so does the user's variable", async () => {
  const above = { "code/.tool-versions": "nodejs 18\nruby 3\n" };
  for (const path of [".tool-versions", "web/.tool-versions"]) {
    assert.deepEqual(await pinned({ ...above, [`work/t/${path}`]: "nodejs 22\n" }), {
      ASDF_RUBY_VERSION: "3",
    });
  }
  assert.deepEqual(await pinned({ "code/app/.ruby-version": "3.2", "work/t/.ruby-version": "3.3" }), {});
  assert.deepEqual(await pinned({ "code/.ruby-version": "3.2" }, { RBENV_VERSION: "3.4" }), {});
});

Deno.test("a checkout's folder of tools is lent to a worktree that lacks it, and a folder of built code is not", async () => {
  await using world = new World();
  const lent = [".direnv/bin", ".devbox/nix/profile/default/bin", "tools/bin"];
  for (const folder of [...lent, "bin", "node_modules/.bin", "target/debug", ".build/debug", "build/tools"]) {
    const [users, own] = [`${world.repo}/${folder}`, `${world.root}/t/${folder}`];
    put(`${users}/tool`, "");
    const { PATH } = redirect({ PATH: users }, "linux", {
      worktree: `${world.root}/t`,
      others: [world.repo],
    });
    assert.equal(PATH, lent.includes(folder) ? `${own}:${users}` : own);
  }
});
