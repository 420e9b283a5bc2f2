import assert from "node:assert/strict";
import { join } from "node:path";

import { put, World } from "../support/world.ts";
import { JEST_PACKAGES } from "./jest_tools.ts";
import { addTools } from "./releases.ts";
import { onPath } from "./tools.ts";

const sum = (sign) => `module.exports = (a, b) => a ${sign} b;\n`;

for (const option of ["--watch", "--watchAll"]) {
  Deno.test(`the gate for a test script of jest ${option} runs the tests once and ends`, async () => {
    await using world = new World();
    addTools(world, "timeout");
    world.sh(`ln -sf '${onPath("npx")}' '${world.bin}/'`);
    const cwd = join(world.root, "project");
    const files = {
      ".gitignore": "node_modules\n",
      "package.json": JSON.stringify({
        scripts: { test: `jest ${option}` },
        devDependencies: { jest: "30" },
      }),
      "sum.js": sum("+"),
      "sum.test.js": 'test("adds", () => expect(require("./sum")(2, 3)).toBe(5));\n',
    };
    for (const [path, text] of Object.entries(files)) put(join(cwd, path), text);
    Deno.symlinkSync(JEST_PACKAGES, join(cwd, "node_modules"));
    // With nothing changed since the commit, --watch would run no test at all.
    world.sh("git init -q --template= && git add -A && git commit -qm First", cwd);
    (await world.oah("init", "--yes", { cwd })).ok();
    const [, check] = /CHECK: (.*)/.exec(world.read(join(cwd, ".oah/GATES.md")));
    const run = () =>
      world.sh(`timeout 120 sh -c '${check}' 2>&1 </dev/null && echo "exit 0" || echo "exit $?"`, cwd);

    assert.match(run(), /Tests: +1 passed, 1 total[^]*exit 0$/);
    put(join(cwd, "sum.js"), sum("-"));
    assert.match(run(), /Tests: +1 failed, 1 total[^]*exit 1$/);
  });
}
