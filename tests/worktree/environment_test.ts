import assert from "node:assert/strict";
import { redirect } from "../../src/worktree/environment.ts";
import { scratch } from "../support/unit.ts";
import { put } from "../support/world.ts";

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
  const [app, worktree] = [`${folder.path}/app`, `${folder.path}/tree`];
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
