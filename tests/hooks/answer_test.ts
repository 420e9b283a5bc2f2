// Events are answered in process here, on real repositories.
import assert from "node:assert/strict";
import { join } from "node:path";
import { editsInPatch } from "../../src/guard/patch.ts";
import { answerEvent } from "../../src/hooks/answer.ts";
import { lessonOf, recordMistake } from "../../src/lessons/record.ts";
import { Store } from "../../src/platform/store.ts";
import { after, eventsOf, failed, meaningOf, patchOf } from "../support/hooks.ts";
import { APPROVES, BUILDS, finding, makeWorld, manualWorld, plans, reviews } from "../support/world.ts";

const TOOLS = {
  ".mcp.json": JSON.stringify({ mcpServers: { oah: { command: "oah", args: ["mcp"] } } }),
  ".codex/config.toml": '[mcp_servers.oah]\ncommand = "oah"\nargs = ["mcp"]\n',
};

function hooksIn(world) {
  const store = new Store(join(world.repo, ".git/oah"));
  const ask = async (event, env = {}) => {
    const outside = { cwd: world.repo, env: { ...world.env, ...env }, platform: Deno.build.os };
    const { reply, failure } = await answerEvent(() => ({ text: JSON.stringify(event) }), outside, false);
    assert.equal(failure, undefined);
    return meaningOf(reply);
  };
  const expects = (decision) => async (event, pattern = /^$/, env = {}) => {
    const answer = await ask(event, env);
    assert.equal(answer.decision, decision, `${JSON.stringify(event)}\n${answer.text}`);
    assert.match(answer.text, pattern);
    return answer.text;
  };
  return {
    denies: expects("deny"),
    passes: expects("none"),
    claude: eventsOf("claude", world.repo),
    codex: eventsOf("codex", world.repo),
    seen: (kind) => lessonOf(store, kind)?.seen ?? 0,
    levelOf: (kind) => lessonOf(store, kind)?.level,
    enforce(kind) {
      while (recordMistake(store, { kind, detail: "again" }).level < 3);
    },
    [Symbol.dispose]: () => store.close(),
  };
}

Deno.test("every path of a patch is found, and a line of its content is no header", () => {
  const patch = patchOf(
    ...["*** Add File: a b.txt", "+*** Delete File: added.txt", "  *** Delete File: gone.txt  "],
    ...["*** Update File: old.txt", "*** Move to: new.txt", "@@", " *** Add File: context.txt", "-x", "+y"],
  );
  for (const text of [patch, patch.replaceAll("\n", "\r\n")]) {
    assert.deepEqual(editsInPatch(text).map(({ path }) => path), [
      "a b.txt",
      "gone.txt",
      "old.txt",
      "new.txt",
    ]);
  }
});

Deno.test("a lease binds its own worktree, and only warns another", async () => {
  await using world = await manualWorld({ files: { "src2/a.txt": "a\n" } });
  using hooks = hooksIn(world);
  const { denies, passes, claude, codex } = hooks;
  const [OUTSIDE, other] = [/^OAH_WRITE_OUTSIDE_LEASE: .*t holds src/, join(world.root, "other")];
  world.sh(
    `git worktree add -q ${other} main && ln -s ../README.md src/link && ln -s ../new.txt src/dangling`,
  );

  for (
    const path of ["src/hi.sh", "src/a/b/new.ts", "./src/한글.ts", "docs/../src/x", ".oah/tasks/t/GATES.md"]
  ) {
    await passes(claude.write(join(world.repo, path)));
    await passes(codex.patch(`*** Add File: ${path}`, "+x"));
  }
  const strays = [
    "README.md",
    "src2/a.txt",
    "src/../README.md",
    "src/link",
    "src/dangling",
    `${other}/src/hi.sh`,
  ];
  for (const path of [...strays, "/srv/elsewhere.txt"]) {
    await denies(claude.edit(path), OUTSIDE);
    await denies(codex.patch("*** Add File: src/fine", "+x", `*** Delete File: ${path}`), OUTSIDE);
  }
  assert.deepEqual([hooks.seen("outside-lease"), hooks.levelOf("outside-lease")], [14, 4]);
  await denies(codex.patch("*** Update File: src/hi.sh", "*** Move to: hi.sh"), OUTSIDE);
  await denies(claude.before("NotebookEdit", { notebook_path: "a.ipynb" }), OUTSIDE);
  await denies(eventsOf("codex", join(world.repo, "src2")).patch("*** Add File: src/x", "+x"), OUTSIDE);
  await denies(eventsOf("claude", world.env.TMPDIR).write(join(world.repo, "x")), OUTSIDE, {
    CLAUDE_PROJECT_DIR: world.repo,
  });
  for (const path of [".oah/config.toml", ".git/config"]) {
    await denies(claude.write(path), /^OAH_WRITE_PROTECTED/);
  }
  await passes(claude.write(join(world.env.TMPDIR, "scratch.txt")));
  await passes(claude.before("Read", { file_path: "README.md" }));

  const neighbour = eventsOf("claude", other);
  await passes(neighbour.edit("src/hi.sh"), /src\/hi\.sh is being changed elsewhere: t holds src/);
  await passes(neighbour.edit("README.md"));

  for (const name of ["SessionStart", "SubagentStart"]) {
    const text = await passes(
      claude.event(name),
      /Task t \("Greet by name"\); lease: t holds src[^]*Usage: oah run/,
    );
    assert.ok(text.split("\n").length <= 5 && text.length < 800, text);
  }
  await passes(codex.event("SessionStart"), /You are a worker/, { OAH_WORKER: "1" });

  (await world.oah("release")).ok();
  for (const path of [...strays, ".oah/config.toml"]) await passes(claude.write(path));
});

Deno.test("[edit] hashline steers an agent that has oah's tools, and no other", async () => {
  await using world = makeWorld({ remote: false, files: { "src/blob.c": "a\0b" } });
  using hooks = hooksIn(world);
  const { denies, passes, claude, codex } = hooks;
  const USE = /^OAH_USE_HASHLINE: .*src\/hi\.sh[^]*hashline_edit/;
  const update = codex.patch("*** Update File: src/hi.sh", "@@", '-echo "Hello!"', "+echo hi");
  const mode = (name) => world.write(".oah/config.toml", `\ufeff[edit]\r\nhashline = "${name}"\r\n`);
  await passes(claude.write("src/hi.sh"));

  for (const [path, text] of Object.entries(TOOLS)) world.write(path, text);
  await denies(claude.write("src/hi.sh"), USE);
  await denies(codex.patch("*** Add File: src/hi.sh", "+x"), USE);
  for (const path of ["src/new.sh", "src/blob.c"]) await passes(claude.write(path));
  await passes(claude.edit("src/hi.sh"), /hashline_edit/);
  await passes(claude.edit("src/hi.sh"));
  await passes(claude.write("README.md"));
  await passes({ ...claude.edit("src/hi.sh"), agent_id: "sub" }, /hashline_edit/);

  mode("require");
  for (const event of [claude.edit("src/hi.sh"), claude.write("src/hi.sh"), update]) await denies(event, USE);
  for (const event of [claude.write("src/new.sh"), codex.patch("*** Delete File: src/hi.sh")]) {
    await passes(event);
  }
  await passes(claude.before("mcp__oah__hashline_edit", { path: "src/hi.sh" }));
  assert.deepEqual([hooks.seen("overwrite"), hooks.seen("failed-edit")], [3, 2]);

  mode("off");
  const fresh = eventsOf("claude", world.repo, "session-2");
  for (const event of [fresh.write("src/hi.sh"), fresh.edit("src/hi.sh"), update]) await passes(event);
});

Deno.test("a failure gets its recovery step, and is recorded by kind", async () => {
  await using world = makeWorld({ remote: false });
  using hooks = hooksIn(world);
  const { passes, claude, codex } = hooks;
  const [edit, missing] = [claude.edit("src/hi.sh"), "String to replace not found in file."];
  const AGAIN = /Read the file again/;
  await passes(failed(edit, missing), AGAIN);
  const tool_calls = [{ ...edit, tool_response: `<tool_use_error>${missing}</tool_use_error>` }];
  await passes(claude.event("PostToolBatch", { tool_calls }), AGAIN);
  await passes(codex.patch("*** Update File: src/hi.sh", "@@", "-not there", "+x"), AGAIN);
  await passes({ ...failed(edit, missing), is_interrupt: true });
  await passes(failed(edit, "ENOSPC: no space left on device"));
  await passes(
    claude.event("PostToolBatch", { tool_calls: [{ tool_name: "Read", tool_response: missing }] }),
  );
  assert.equal(hooks.seen("failed-edit"), 3);

  const stale = "OAH_EDIT_STALE: Line 1 has changed.";
  const hashline = (events) => events.before("mcp__oah__hashline_edit", { path: "src/hi.sh" });
  await passes(failed(hashline(claude), stale), /tags are stale/);
  await passes(after(hashline(codex), { content: [{ text: stale }], isError: true }), /tags are stale/);
  await passes(after(codex.shell("oah edit src/hi.sh --rev a <e.json"), stale), /tags are stale/);
  await passes(after(codex.shell("cat docs/codes.md"), stale));

  await passes(failed(hashline(claude), "InputValidationError: edits is not valid JSON"), /malformed/);
  await passes(failed(claude.shell("node a.js"), "SyntaxError: Unexpected end of JSON input"), /JSON/);
  await passes(after(claude.shell("cat log"), { stdout: "SyntaxError: Unexpected end of JSON input" }));
  for (const path of ["a.json", "tsconfig.json"]) world.write(path, '{"a": 1,}');
  world.write("b.json", '\ufeff{"a": 1}\r\n');
  await passes(after(claude.edit("a.json"), {}), /a\.json is not valid JSON now/);
  for (const path of ["b.json", "tsconfig.json"]) await passes(after(claude.edit(path), {}));
  assert.equal(hooks.seen("malformed-edit"), 2);

  await passes(
    after(codex.patch("*** Add File: a.py", "+# ... rest of the code here"), "Exit code: 0"),
    /a\.py is a placeholder/,
  );
  await passes(after(claude.write("a.md", "// rest of the code here\n"), {}));
  await passes(after(claude.write("a.ts", "// The rest of the file is read later.\nf(...rest);\n"), {}));
  assert.equal(hooks.seen("placeholder"), 1);
});

Deno.test("a lesson at L3 is enforced before the mistake is made", async () => {
  await using world = makeWorld({ remote: false });
  using hooks = hooksIn(world);
  const { denies, passes, claude, codex } = hooks;
  const lazy = claude.write("src/a.ts", "f();\n// rest of the code here\n");
  for (let times = 0; times < 6; times++) {
    await passes(lazy);
    await passes(after(lazy, {}), /is a placeholder/);
  }
  await denies(lazy, /^OAH_EDIT_PLACEHOLDER: .*lesson placeholder/);
  await passes(claude.write("src/a.ts", "f();\n"));

  hooks.enforce("overwrite");
  await denies(claude.write("src/hi.sh"), /lesson overwrite[^]*only the lines that change/);

  hooks.enforce("failed-edit");
  await denies(codex.patch("*** Update File: src/hi.sh", "@@", "-not there", "+x"), /^OAH_PATCH_STALE/);
  await passes(claude.edit("src/hi.sh"));
  world.write(".mcp.json", TOOLS[".mcp.json"]);
  await denies(claude.edit("src/hi.sh"), /hashline only \(lesson failed-edit/);

  await denies(claude.shell("vim a"), /^OAH_INTERACTIVE/);
  await denies(codex.shell("git stash"), /^OAH_WORKER_REFUSED/, { OAH_WORKER: "1" });
  await denies(codex.shell("oah land"), /^OAH_USER_MUST_CONFIRM/);
  assert.deepEqual([hooks.seen("interactive"), hooks.seen("forbidden-command")], [1, 2]);
  assert.equal(hooks.levelOf("forbidden-command"), 0, "a lead's attempt is evidence only");
});

Deno.test("a patch among other commands is held to the lease", async () => {
  await using world = await manualWorld();
  using hooks = hooksIn(world);
  const { denies, passes, codex } = hooks;
  const adding = (path, first = "ls") =>
    codex.shell(`${first}; apply_patch <<'END'\n${patchOf(`*** Add File: ${path}`, "+x")}END\nls`);
  await denies(adding("notes.md"), /OAH_WRITE_OUTSIDE_LEASE: notes\.md/);
  await passes(adding("src/notes.md"));
  const inside = ["cd src", `cd '${world.repo}/src'`, "cd src || exit 1", "cd src && ls", "{ pushd src; }"];
  for (const first of [...inside, "mkdir src/new; cd src; cd new", "eval cd src"]) {
    await passes(adding("notes.md", first));
    await denies(adding("../../notes/a.md", `${first}; cd ${world.repo}/src/../src; mkdir b; cd b`), /LEASE/);
  }
  await denies(adding("../notes.md", "cd src"), /OAH_WRITE_OUTSIDE_LEASE: notes\.md/);
  for (
    const first of [
      "(cd src)",
      "echo $(cd src)",
      "cd src | cat",
      "cd src & wait",
      "sh -c 'cd src'",
      "cd src; cd ..",
    ]
  ) {
    await denies(adding("notes.md", first), /^OAH_WRITE_OUTSIDE_LEASE: notes\.md/);
  }
  const unknown = [
    'cd "$A"',
    "cd",
    "cd -",
    "cd src; popd",
    "cd src/missing",
    "test -f a && cd src",
    "if a; then cd src; fi",
  ];
  for (const first of unknown) {
    await denies(adding("notes.md", first), /^OAH_HOOK_UNCHECKED: .*which files/);
    await passes(adding(join(world.repo, "src/notes.md"), first));
  }
  const patch = `'${patchOf("*** Add File: src/a", "+x")}'`;
  await passes(codex.shell(`mkdir -p src/b && cd src/b && apply_patch ${patch}`));
  await passes(codex.shell("./scripts/apply_patch fix.diff"));
  await denies(codex.patch("*** Add File: /dev/shm/a", "+x"), /^OAH_WRITE_OUTSIDE_LEASE/);
  for (const script of [`env -C docs apply_patch ${patch}`, "ls; apply_patch <a.patch"]) {
    await denies(codex.shell(script), /^OAH_HOOK_UNCHECKED/);
  }
});

Deno.test("what cannot be checked is denied to a worker, and to anyone while a task is open", async () => {
  await using world = await manualWorld();
  const [claude, codex] = ["claude", "codex"].map((engine) => eventsOf(engine, world.repo));
  world.sh("ln -s loop src/loop");
  const nested = (open, close) => claude.shell(`${open.repeat(300)}git push${close.repeat(300)}`);
  const events = [
    claude.shell(`git push; echo ${"a".repeat(256 << 10)}`),
    claude.shell(`${"env ".repeat(9)}git push`),
    ...[nested("( ", " )"), nested("{ ", "; }"), nested("if a; then ", "; fi"), nested("echo $(", ")")],
    codex.patch(...Array.from({ length: 2001 }, (_, index) => `*** Delete File: src/${index}`)),
  ];
  const outcome = async (event, env = {}) => {
    const outside = { cwd: world.repo, env: { ...world.env, ...env }, platform: Deno.build.os };
    const { decision, text } = meaningOf(
      (await answerEvent(() => ({ text: JSON.stringify(event) }), outside, false)).reply,
    );
    return `${decision} ${text.split(":")[0]}`;
  };
  for (const event of [...events, codex.patch("*** Delete File: src/loop", "*** Delete File: README.md")]) {
    assert.equal(await outcome(event), "deny OAH_HOOK_UNCHECKED", JSON.stringify(event).slice(0, 300));
  }
  (await world.oah("release", "--abandon")).ok();
  for (const event of events) {
    assert.equal(await outcome(event), "none OAH_HOOK_FAILED");
    assert.equal(await outcome(event, { OAH_WORKER: "1" }), "deny OAH_HOOK_UNCHECKED");
  }
});

Deno.test("a lead's fix is the user's to give while the review waits for their ruling", async () => {
  await using world = makeWorld().script({
    plan: [plans()],
    initial: [BUILDS],
    review: [reviews(finding())],
    correction: ["echo The finding is wrong."],
  });
  (await world.run()).refused("OAH_REVIEW_NEEDS_DECISION");
  using hooks = hooksIn(world);
  const fix = hooks.codex.shell("oah fix 'greet the world'");
  await hooks.denies(fix, /OAH_USER_MUST_CONFIRM[^]*oah fix 'greet the world'/);
  world.script({ review: [APPROVES] });
  (await world.oah("answer", "t", "dismiss", "it is fine")).ok();
  await hooks.passes(fix);
});
