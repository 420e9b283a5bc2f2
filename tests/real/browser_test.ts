// The example's evidence, from the real Playwright and Chromium.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { APPROVES, makeWorld, plans } from "../support/world.ts";
import { EXAMPLE, findChromium, PLAYWRIGHT_MODULES } from "./browser_tools.ts";

function exampleWorld() {
  const world = makeWorld({ config: null });
  world.sh(`cp -R '${EXAMPLE}/.' .`);
  // There is no registry here, so each checkout links to the installed packages.
  const install =
    `mkdir -p node_modules && ln -sf '${PLAYWRIGHT_MODULES}'/* '${PLAYWRIGHT_MODULES}/.bin' node_modules`;
  const config = world.read(".oah/config.toml").replace(/^setup = .*/m, `setup = ${JSON.stringify(install)}`);
  world.write(".oah/config.toml", world.config(config));
  world.sh(`${install} && git add -A && git commit -qm 'Add the app' && git push -q`);
  Object.assign(world.env, { CHROMIUM: findChromium(), PATH: `${world.env.PATH}:/usr/bin:/bin` });
  return world;
}

Deno.test("Playwright and Chromium give the example's evidence, and a source change voids it", async () => {
  await using world = exampleWorld();
  world.sh("echo '// Signs people in.' >>app/server.mjs");
  (await world.oah("evidence", "verify")).refused("OAH_EVIDENCE_MISSING");
  const { required, flows: [login] } = (await world.oah("evidence", "record", "--json")).ok().json;
  assert.deepEqual(required, ["login"]);
  assert.deepEqual([login.name, login.entrypoint, login.account], ["login", "/login", "ada"]);
  assert.deepEqual(login.assertions, [
    "a wrong password is refused",
    "the right one leads to the user's own page",
  ]);
  const screenshot = Deno.readFileSync(join(world.repo, world.sh("ls test-results/*/*.png")));
  assert.equal(new TextDecoder().decode(screenshot.subarray(1, 4)), "PNG");
  assert.deepEqual(login.artifacts.map(({ sha256 }) => sha256), [
    createHash("sha256").update(screenshot).digest("hex"),
  ]);

  // A report that was made without oah counts too, until a file changes.
  const report = join(world.root, "report.json");
  world.sh(`npx playwright test --reporter=json >'${report}'`);
  (await world.oah("evidence", "record", report)).ok();
  world.sh("git commit -qam 'Say what it does'");
  (await world.oah("evidence", "verify")).ok();

  world.sh("echo '// And out.' >>app/server.mjs");
  for (const words of [["verify"], ["record", report]]) {
    assert.match(
      (await world.oah("evidence", ...words)).refused("OAH_EVIDENCE_STALE").stderr,
      /app\/server\.mjs/,
    );
  }
  const skipping = "sed -i 's/^test(/test.skip(/' e2e/login.spec.mjs";
  world.sh(skipping);
  assert.match(
    (await world.oah("evidence", "record")).refused("OAH_EVIDENCE_FAILED").stderr,
    /"signing in" was skipped/,
  );
  world.sh("git checkout -q e2e");
  const noBrowser = { env: { CHROMIUM: join(world.root, "none") } };
  (await world.oah("evidence", "record", noBrowser)).refused("OAH_EVIDENCE_UNRUNNABLE");
});

Deno.test("a run finds in the browser that its work broke signing in, has that repaired, and lands", async () => {
  await using world = exampleWorld();
  const gates = [{
    title: "It has the title",
    check: "grep -q 'My notes' app/server.mjs",
    expect: "",
    covers: ["AC1"],
  }];
  world.script({
    plan: [plans({ scope: ["app"], gates })],
    initial: ["sed -i 's/>Notes</>My notes</; s/Welcome,/Hello,/' app/server.mjs"],
    correction: ["sed -i 's/Hello,/Welcome,/' app/server.mjs"],
    review: [APPROVES],
  });
  assert.match(
    (await world.run()).ok().stdout,
    /Browser +verified +login: from \/login as ada, 2 assertions, 1 artifact/,
  );
  assert.deepEqual(world.calls, ["plan", "initial", "correction", "review"]);
  assert.match(world.brief("correction"), /"signing in" failed: .*Welcome, ada.*Hello, ada/);
  const { checks } = (await world.land("t", "--json")).ok().json;
  assert.match(checks.find(({ name }) => name === "required checks").note, /browser flow login/);
});
