import assert from "node:assert/strict";
import { redirect } from "../../src/worktree/environment.ts";
import { put } from "../support/world.ts";

function scratch() {
  const root = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "oah-test-" }));
  const [main, worktree] = [`${root}/main`, `${root}/task`];
  put(`${main}/src/app/__init__.py`, "");
  return {
    ...{ root, main, worktree },
    redirect: (env) => redirect(env, "linux", { worktree, others: [main] }),
    /** A stand-in for a virtualenv with these files among its packages. */
    virtualenv(prefix, files = {}) {
      put(`${prefix}/pyvenv.cfg`, "");
      for (const [name, text] of Object.entries(files)) {
        put(`${prefix}/lib/python3.12/site-packages/${name}`, text);
      }
      return prefix;
    },
    [Symbol.dispose]: () => Deno.removeSync(root, { recursive: true }),
  };
}

Deno.test("only entries inside another checkout move, and the innermost checkout decides", () => {
  const PATH = "/no/main/bin:/no/main-tools:bin:/no/main/trees/other/bin:/no/main/trees/own/bin";
  const others = ["/no/main", "/no/main/trees/other"];
  assert.deepEqual(redirect({ PATH }, "linux", { worktree: "/no/main/trees/own", others }), {
    PATH: "/no/main/trees/own/bin:/no/main-tools:bin:/no/main/trees/own/bin:/no/main/trees/own/bin",
  });
  const windows = redirect({ PATH: "Q:\\main\\bin;Q:\\Tools" }, "windows", {
    worktree: "Q:/task",
    others: ["Q:/main"],
  });
  assert.equal(windows.PATH, "Q:/task/bin;Q:\\Tools");
});

Deno.test("a checkout that is reached through a link is redirected too", () => {
  using place = scratch();
  Deno.symlinkSync(place.main, `${place.root}/link`);
  const VIRTUAL_ENV = place.virtualenv(`${place.root}/link/.venv`, { "app.pth": `${place.root}/link/src\n` });
  const env = place.redirect({ VIRTUAL_ENV });
  assert.deepEqual([env.VIRTUAL_ENV, env.PYTHONPATH], [`${place.worktree}/.venv`, `${place.worktree}/src`]);
});

Deno.test("each kind of editable install leads to the worktree, however its environment was activated", () => {
  using place = scratch();
  const installs = [
    { "app.pth": `# a comment\r\nimport os\r\n/elsewhere\r\n${place.main}/src\r\n`, "._app.pth": "\0\0" },
    { "easy-install.pth": "./local.egg\n../../../../main/src\n" },
    { "__editable___app_finder.py": `MAPPING: dict[str, str] = {'app': '${place.main}/src/app'}\n` },
  ];
  for (const [n, files] of installs.entries()) {
    const prefix = place.virtualenv(`${place.root}/env${n}`, files);
    for (const env of [{ VIRTUAL_ENV: prefix }, { CONDA_PREFIX: prefix }, { PATH: `${prefix}/bin` }]) {
      assert.equal(place.redirect(env).PYTHONPATH, `${place.worktree}/src`, JSON.stringify([files, env]));
    }
  }
});

Deno.test("the checkout's virtualenv is borrowed only until the worktree has its own", () => {
  using place = scratch();
  const { main, worktree } = place;
  const env = {
    VIRTUAL_ENV: place.virtualenv(`${main}/.venv`, { "app.pth": `${main}/src` }),
    PATH: `${main}/.venv/bin`,
  };
  assert.equal(place.redirect(env).PATH, `${worktree}/.venv/bin:${main}/.venv/bin`);
  place.virtualenv(`${worktree}/.venv`);
  assert.deepEqual(place.redirect(env), { VIRTUAL_ENV: `${worktree}/.venv`, PATH: `${worktree}/.venv/bin` });
});

Deno.test("entries that point into another checkout move to the worktree, and no others", () => {
  const env = {
    PATH: "/app/node_modules/.bin:/app2/bin:/app/nested/bin:/usr/bin:/app/../bin",
    PYTHONPATH: "/app:lib:/opt/python",
    OTHER: "/app/bin",
  };
  const checkouts = { worktree: "/app/nested", others: ["/app"] };
  const moved = redirect(env, "linux", checkouts);
  assert.deepEqual(moved, {
    PATH: "/app/nested/node_modules/.bin:/app2/bin:/app/nested/bin:/usr/bin:/app/../bin",
    PYTHONPATH: "/app/nested:lib:/opt/python",
    OTHER: "/app/bin",
  });
  assert.deepEqual(redirect(moved, "linux", checkouts), moved);
  assert.deepEqual(redirect({ PATH: "/usr/bin" }, "linux", checkouts), { PATH: "/usr/bin" });
});

Deno.test("on Windows the entries are split at semicolons", () => {
  const moved = (PATH) =>
    redirect({ PATH }, "windows", { worktree: "D:/tree", others: ["C:/Code/app"] }).PATH;
  assert.equal(moved("c:\\Code\\app\\bin;C:\\Windows"), "D:/tree/bin;C:\\Windows");
});

Deno.test("a worktree borrows a virtualenv's packages until it has its own, but never the other checkout's code", () => {
  using folder = scratch();
  const [app, worktree] = [`${folder.root}/app`, `${folder.root}/tree`];
  const site = `${app}/.venv/lib/python3.12/site-packages`;
  put(`${site}/app.pth`, `import os\n${app}/src\n/opt/other\n`);
  put(`${site}/__editable___tool_finder.py`, `MAPPING: dict[str, str] = {'tool': '${app}/tools/tool'}\n`);
  const env = { PATH: `${app}/.venv/bin:/usr/bin`, VIRTUAL_ENV: `${app}/.venv` };
  const borrowed = redirect(env, "linux", { worktree, others: [app] });
  assert.equal(borrowed.PATH, `${worktree}/.venv/bin:${app}/.venv/bin:/usr/bin`);
  assert.deepEqual(borrowed.PYTHONPATH.split(":").sort(), [`${worktree}/src`, `${worktree}/tools`]);
  put(`${worktree}/.venv/pyvenv.cfg`, "");
  assert.deepEqual(redirect(env, "linux", { worktree, others: [app] }), {
    PATH: `${worktree}/.venv/bin:/usr/bin`,
    VIRTUAL_ENV: `${worktree}/.venv`,
  });
});
