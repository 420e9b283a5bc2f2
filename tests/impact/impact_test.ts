import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { connect } from "../support/mcp_client.ts";
import { report } from "../support/report_page.ts";
import { APPROVES, BUILDS, makeWorld, plans, writes } from "../support/world.ts";

const SHOP = {
  "src/cart.js": "// total is the sum\nexport function total() {}\n",
  "src/till.js": 'import { total } from "./cart.js";\nlog("total");\n',
  "src/old.js": "export const old = 1;\n",
  "app/main.js": 'import "../src/old.js";\nconst total = 1;\n',
  "tests/till.test.js": 'import "../src/till.js";\n',
};

const found = (result) => result.ok().json.results.map(({ kind, path }) => `${kind} ${path}`);

Deno.test("oah impact follows edits, deletions, history and worktrees, and mends its cache silently", async () => {
  await using world = makeWorld({ files: SHOP, standing: "node --test tests/", remote: false });
  const ask = (...words) => world.oah("impact", "--json", ...words);
  world.sh(
    "for n in 1 2; do echo >>src/cart.js && echo $n >rates && git add -A && git commit -qm rates; done",
  );
  const usual = ["import src/till.js", "exec .oah/GATES.md", "indirect tests/till.test.js", "cochange rates"];
  assert.deepEqual(found(await ask("cart.js", { cwd: `${world.repo}/src` })), usual);
  const { stdout } = (await world.oah("impact", "src/cart.js", "--limit", "1")).ok();
  assert.match(stdout, /import +src\/till.js: imports src\/cart.js \(line 1\)\n +and 3 more/);
  assert.match(stdout, /^tests: tests\/till.test.js\nre-run: node --test tests\/$/m);
  assert.match(
    (await world.oah("impact", "src/cart.js", "--graph")).stdout,
    /^flowchart LR\n[^]*n1 -->\|import\| n0/,
  );

  const cache = `${world.repo}/.git/oah/impact.db`;
  const inCache = (sql) => () => {
    const db = new DatabaseSync(cache);
    db.exec(sql);
    db.close();
  };
  for (
    const damage of [
      () => world.write(cache, "no database ".repeat(500)),
      inCache("UPDATE kept SET bytes = zeroblob(length(bytes)) WHERE kind = 'graph'"),
      inCache(
        `UPDATE kept SET text = 'old' WHERE kind = 'format'; UPDATE facts SET rest = '{}'; DELETE FROM kept WHERE kind = 'graph'`,
      ),
    ]
  ) {
    damage();
    const mended = await ask("src/cart.js");
    assert.deepEqual([found(mended), mended.stderr], [usual, ""]);
  }

  // The other worktree reads no file again, so it believes what the cache now says of till.js.
  inCache(
    `UPDATE facts SET rest = replace(rest, './cart.js', './old.js'); DELETE FROM kept WHERE kind = 'graph'`,
  )();
  world.sh("git worktree add -q ../other");
  assert.ok(found(await ask("src/old.js", { cwd: `${world.root}/other` })).includes("import src/till.js"));
  world.sh(
    `rm ${cache} && git mv src/old.js src/new.js && git commit -qm move && echo 'require("./new")' >src/a.js`,
  );
  const moved = (await ask("--changed-since", "HEAD~")).ok().json;
  assert.deepEqual(moved.targets, ["src/a.js", "src/new.js", "src/old.js"]);
  assert.deepEqual(moved.results.map(({ path, reason }) => `${path} ${reason}`), [
    "app/main.js imports src/old.js, which is deleted (line 1)",
  ]);
  assert.deepEqual(found(await ask("src/new.js")), ["import src/a.js"]);

  assert.match(
    (await ask("src/crat.js")).refused("OAH_IMPACT_UNKNOWN").stderr,
    /Did you mean "src\/cart.js"/,
  );
  (await ask("../other/src/cart.js")).refused("OAH_IMPACT_UNKNOWN");
  (await ask("--changed-since", "nowhere")).refused("OAH_IMPACT_UNKNOWN");
});

Deno.test("huge, binary, minified and unparsable files, link loops and a shallow clone are skipped and named", async () => {
  const imports = 'import "./src/cart.js";';
  await using world = makeWorld({
    files: {
      ...SHOP,
      "huge.js": `${imports}\n`.repeat(50_000),
      "blob.js": `${imports}\0`,
      "bundle.js": imports.repeat(1000),
      "tsconfig.json": "{ not json",
      "broken.js": `${imports}\nfunction ( {{ \``,
    },
  });
  world.sh(
    `ln -s loop loop && ln -s .. src/up && git add -A && git commit -qm links && git clone -q --depth 1 file://$PWD ../shallow`,
  );
  const cwd = `${world.root}/shallow`;
  world.sh("cat huge.js blob.js >loose.js && ln -s b a && ln -s a b", cwd);
  // git reports neither of the first two edits, and calls the file behind the new link deleted.
  world.sh(
    `git update-index --assume-unchanged src/old.js && git update-index --skip-worktree src/hi.sh app/main.js &&
    echo 'import "./cart.js"' >src/old.js && echo 'import "../src/cart.js"' >app/main.js && rm src/hi.sh &&
    mv tests ../elsewhere && ln -s ../elsewhere tests && echo 'import "../src/cart.js"' >tests/till.test.js`,
    cwd,
  );
  const result = await world.oah("impact", "src/cart.js", "--kind", "import", "--json", { cwd });
  assert.deepEqual(
    found(result),
    ["app/main.js", "broken.js", "src/old.js", "src/till.js"].map((path) => `import ${path}`),
  );
  assert.deepEqual(Object.fromEntries(result.json.skipped.map(({ path, reason }) => [path, reason])), {
    ...Object.fromEntries(["a", "b", "loop", "src/up", "tests"].map((path) => [path, "a symbolic link"])),
    "blob.js": "binary",
    "bundle.js": "minified",
    "huge.js": "larger than 1 MiB",
    "loose.js": "larger than 1 MiB",
    "tsconfig.json": "it does not parse",
    "(older history)": "this clone is shallow",
  });
});

Deno.test("the briefs, the landing checks and the report name the dependants that a task left untouched", async () => {
  const crowd = Array.from({ length: 60 }, (_, n) => [`web/page${n}.js`, 'import "../src/till.js";']);
  await using world = makeWorld({ files: { ...SHOP, ...Object.fromEntries(crowd) } });
  const edits = `${BUILDS} && ${writes("src/cart.js", "export const sum = 1;\n")} && rm src/old.js`;
  world.script({ plan: [plans()], initial: [edits], review: [APPROVES] });
  (await world.oah("run", "rename total in cart.js", "--task", "t", "--yes")).ok();
  assert.match(world.brief("plan"), /the request is about\n[^#]*- src\/till.js: imports src\/cart.js/);
  assert.match(world.brief("initial"), /files of this task\n[^#]*- app\/main.js: imports src\/old.js/);
  const [section] = /# Dependants that the change left untouched\n[^#]*/.exec(world.brief("review"));
  assert.match(
    section,
    /- app\/main.js: imports src\/old.js, which is deleted .*\n- src\/till.js: .*\n- tests\/till.test.js \[test\]/,
  );
  assert.match(section, /- and \d+ more\n/);
  assert.ok(section.trim().length <= 1200);

  const summary = "2 dependants left untouched (app/main.js, src/till.js); 1 test affected";
  const line = async () =>
    (await world.oah("land", "t", "--check", "--json")).json.checks.find(({ name }) => name === "impact");
  assert.deepEqual(await line(), { name: "impact", state: "passed", note: summary, code: null });
  assert.deepEqual(found(await world.oah("impact", "--task", "t", "--limit", "2", "--json")), [
    "import app/main.js",
    "import src/till.js",
  ]);
  const page = await report(world, "--offline");
  assert.match(
    page.impact,
    /Changed Depends on it One step further .* import src\/till.js imports src\/cart.js .* Cut: 23 more files/,
  );
  world.pushAsTeammate({ "app/late.js": 'import "../src/cart.js";' });
  assert.match(
    (await line()).note,
    /^on origin\/main as it is now: 3 dependants left untouched \(app\/late.js/,
  );
});

Deno.test("the code tools give impact, an outline and references", async () => {
  await using world = makeWorld({ files: SHOP, remote: false });
  await using client = await connect(world, { args: ["--tools", "code"] });
  const call = async (name, input) => (await client.call(name, input)).text.trim();
  assert.match(
    await call("code_impact", { paths: ["src/cart.js"] }),
    /import +src\/till.js[^]*tests: tests\/till.test.js/,
  );
  assert.equal(await call("code_outline", { path: "src/cart.js" }), "2 function total");
  world.write("notes.md", "# Top\n````md\n```sh\n# a comment\n```\n````\n~~~\n```\n~~~\n## Real `one`\n");
  assert.match(await call("code_outline", { path: "notes.md" }), /^1 heading Top\n *10 +heading Real `one`$/);
  assert.match(await call("code_outline", { path: "../home/.gitconfig" }), /^OAH_PATH_OUTSIDE/);
  assert.match(await call("code_outline", { path: "src/hi.sh" }), /^OAH_IMPACT_NO_OUTLINE/);
  const own =
    'src/cart.js:2 [definition] export function total() {}\nsrc/till.js:1 import { total } from "./cart.js";';
  assert.equal(await call("code_references", { name: "total", path: "src/cart.js" }), own);
  assert.equal(
    await call("code_references", { name: "total" }),
    `app/main.js:2 [definition] const total = 1;\n${own}`,
  );
});
