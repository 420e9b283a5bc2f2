import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { scriptedWorld } from "../support/landing.ts";
import { APPROVES, exists, makeWorld, OAH, plans, put, World } from "../support/world.ts";

const VERSION = /^oah \d+\.\d+\.\d+$/;
const BROKEN = {
  "deno.json": '{"imports": ',
  "deno.jsonc": "[",
  "deno.lock": "<<<<<<< ours\n",
  "package.json": '{"dependencies": {',
  "package-lock.json": "{",
  "tsconfig.json": "{",
  ".npmrc": "\0[",
};

/** Hard links where the file system allows, since the runtime is large. */
function copyTree(from, to) {
  Deno.mkdirSync(to, { recursive: true });
  for (const { name, isDirectory } of Deno.readDirSync(from)) {
    const [source, target] = [join(from, name), join(to, name)];
    try {
      (isDirectory ? copyTree : Deno.linkSync)(source, target);
    } catch {
      Deno.copyFileSync(source, target);
    }
  }
}

/** Puts the build under `folder`, and returns its program. A compiled oah is one file, without a `lib`. */
function relocate(folder) {
  const program = Deno.realPathSync(OAH);
  const lib = join(dirname(program), "../lib");
  Deno.mkdirSync(join(folder, "bin"), { recursive: true });
  Deno.copyFileSync(program, join(folder, "bin/oah"));
  if (exists(join(lib, "main.js"))) copyTree(lib, join(folder, "lib"));
  return join(folder, "bin/oah");
}

Deno.test("the build works from a path with spaces and Hangul, and through links, with no Deno or Node installed", async () => {
  const gates = [{
    title: "Greets",
    check: "oah check contains src/hi.sh '$1'",
    expect: null,
    covers: ["AC1"],
  }];
  await using world = scriptedWorld({ plan: [plans({ gates })], review: [APPROVES] });
  world.env.MOVED = relocate(join(world.root, "내 도구 (새) #1 100%"));
  world.env.HOME = join(world.root, "김 하나");
  delete world.env.DENO_DIR;
  world.sh(
    `mv home "$HOME" && rm -f tools/node tools/npm tools/npx && mkdir "두 번째"
ln -s "$MOVED" "두 번째/link" && ln -s "../두 번째/link" bin/oah && ln -s "$(dirname "$MOVED")" linked-bin`,
    world.root,
  );

  for (const start of ['"$MOVED"', "../linked-bin/oah", 'cd "$(dirname "$MOVED")" && ./oah']) {
    assert.match(world.sh(`${start} --version`), VERSION, start);
  }
  // A run and a landing load the chunks that short commands leave out.
  const { head } = JSON.parse(world.sh(`oah run '"인사" $HOME  *' --task t --yes --json`));
  assert.ok(world.brief("plan").includes('"인사" $HOME  *'), "arguments arrive as typed");
  world.sh(`oah land --confirm ${head} --accept-unverified-ci 'local remote'`);
  assert.equal(world.remoteHead, head);
});

Deno.test("a project's own Deno and npm files have no say, broken or not, and nothing is written beside them", async () => {
  await using world = makeWorld({ files: BROKEN });
  const changes = () => world.sh("git status --porcelain --ignored");
  const works = async (cwd) => {
    const { stdout, stderr } = (await world.oah("status", "--json", { cwd })).ok();
    assert.deepEqual([JSON.parse(stdout).ok, stderr, changes()], [true, "", ""]);
  };
  await works(world.repo);
  await works(join(world.repo, "src"));

  // Installed inside the project, oah has those files above its own code too.
  world.write(".git/info/exclude", "/vendor\n");
  world.env.INSIDE = relocate(join(world.repo, "vendor/oah"));
  assert.match(world.sh('"$INSIDE" --version 2>&1'), VERSION);

  world.sh(`git rm -q ${Object.keys(BROKEN).join(" ")}`);
  world.write("deno.json", '{"nodeModulesDir": "auto", "vendor": true, "lock": true}');
  world.write("package.json", '{"type": "commonjs", "dependencies": {"missing": "file:./missing"}}');
  world.sh("git add -A && git commit -qm Manifests");
  assert.match(world.sh('"$INSIDE" status --json 2>&1'), /^\{"ok":true.*\}$/);
  assert.deepEqual([changes(), world.sh("ls -A vendor")], ["!! vendor/", "oah"]);
});

Deno.test({
  name: "the launcher allows the network to two hosts, and no other",
  // A compiled oah has no launcher to start another program with. Its `oah doctor` reports the same.
  ignore: !exists(join(dirname(OAH), "../lib/main.js")),
}, async () => {
  await using world = new World();
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => new Response());
  world.env.PROBE = relocate(join(world.root, "probe"));
  const main = join(world.root, "probe/lib/main.js");
  Deno.removeSync(main);
  put(
    main,
    `for (const host of ["api.typesafe.ai", "epoch.ai", "typesafe.ai", "www.epoch.ai", undefined]) {
  console.log(Deno.permissions.querySync({ name: "net", host }).state === "granted");
}
await fetch("http://127.0.0.1:${server.addr.port}", { signal: AbortSignal.timeout(5000) }).catch(({ name }) => console.log(name));`,
  );
  assert.equal(world.sh('"$PROBE"'), "true\ntrue\nfalse\nfalse\nfalse\nNotCapable");
});
