import assert from "node:assert/strict";
import { join } from "node:path";
import { callsAt, edits, program, scriptedWorld } from "../support/landing.ts";
import { APPROVES, BUILDS, finding, FIXES, GREETING, hasTool, reviews } from "../support/world.ts";

const log = (world, format) => world.sh(`git log --reverse --format='${format}' origin/main..oah/t`);
const ENGINES = "%(trailers:key=Agent-Engine,valueonly,separator=+)";

Deno.test("oah commits as the user, through their hooks, and names each engine that wrote in it", async () => {
  await using world = scriptedWorld({
    review: [reviews(finding()), APPROVES, APPROVES],
    correction: [FIXES],
  });
  world.sh("git config user.name '김 하나' && git config user.email hana@example.invalid");
  program(world, ".git/hooks/pre-commit", 'git diff --cached --name-only -- src >>"$WORLD/hooked"');
  program(world, ".git/hooks/commit-msg", 'echo "Ticket: 7" >>"$1"');
  const { worktree } = (await world.run("--json")).ok().json;
  world.sh(edits("by hand"), worktree);
  (await world.oah("resume", "t")).ok();

  assert.equal(log(world, ENGINES), "builder+critic+human");
  const user = "김 하나 hana@example.invalid";
  assert.deepEqual(log(world, "%an %ae, %cn %ce").split("\n"), [`${user}, ${user}`]);
  assert.equal(log(world, "%(trailers:key=Ticket,valueonly,separator=)"), "7");
  assert.equal(world.read("../hooked"), "src/hi.sh\n".repeat(3));
  assert.equal(log(world, "%s"), "Greet by name");
});

Deno.test("a hook that refuses the commit is never bypassed: the user retries, has it fixed, or names a subject", async () => {
  await using world = scriptedWorld({ review: [APPROVES], correction: [edits("licence: MIT")] });
  program(
    world,
    ".git/hooks/pre-commit",
    `[ -e "$WORLD/linter" ] || { echo "the linter is not installed" >&2; exit 1; }
grep -q licence src/hi.sh || { echo "src/hi.sh has no licence line"; exit 1; }`,
  );
  program(
    world,
    ".git/hooks/commit-msg",
    `grep -q '^feat: ' "$1" || { echo "start with feat:" >&2; exit 1; }`,
  );
  const refusedWith = (result, words) => {
    assert.match(result.refused("OAH_COMMIT_FAILED").stderr, words);
    assert.equal(log(world, "%H"), "");
    assert.equal(callsAt(world, "review"), 0);
  };

  refusedWith(await world.run(), /not installed[^]*answer t retry[^]*answer t fix[^]*answer t subject/);
  assert.equal(world.read(join((await world.status()).worktree, "src/hi.sh")), GREETING, "the work is kept");
  world.write("../linter", "");
  refusedWith(await world.oah("answer", "t", "retry"), /no licence line/);
  assert.equal(callsAt(world, "correction"), 0, "no engine is paid until the user says so");
  refusedWith(await world.oah("answer", "t", "fix"), /start with feat:/);
  assert.match(world.brief("correction"), /src\/hi\.sh has no licence line/);

  (await world.oah("answer", "t", "subject", "feat: greet by name")).ok();
  assert.equal(log(world, `%s, ${ENGINES}`), "feat: greet by name, builder+critic");
});

Deno.test("what a hook rewrites is checked and reviewed, so a hook that breaks the code makes nothing ready", async () => {
  await using world = scriptedWorld({
    review: [`cp src/hi.sh "$WORLD/reviewed"; ${APPROVES}`],
    correction: [BUILDS],
  });
  // The first time it breaks the greeting and stages that. After that it adds a line and leaves it unstaged.
  program(
    world,
    ".git/hooks/pre-commit",
    `if mkdir "$WORLD/broke" 2>/dev/null; then echo 'echo Bye' >src/hi.sh; git add src/hi.sh; exit; fi
grep -q formatted src/hi.sh || ${edits("formatted")}`,
  );
  const { head, worktree } = (await world.run("--json")).ok().json;

  assert.deepEqual(world.calls, ["plan", "initial", "correction", "review"]);
  assert.match(world.brief("correction"), /Bye/);
  assert.equal(world.read("../reviewed"), `${GREETING}# formatted\n`);
  assert.equal(world.sh(`git show ${head}:src/hi.sh`), `${GREETING}# formatted`);
  assert.equal(world.sh("git status --porcelain", worktree), "");
});

/** Turns signing on with a key that is not there yet. Returns a function that supplies it, and a verifier. */
function signWithSsh(world) {
  world.sh(`git config gpg.format ssh && git config user.signingKey "$WORLD/key"
git config gpg.ssh.allowedSignersFile "$WORLD/signers"`);
  const supply = `ssh-keygen -q -t ed25519 -N '' -f "$WORLD/key"
echo "tester@example.invalid $(cat "$WORLD/key.pub")" >"$WORLD/signers"`;
  return { supply, verify: "git verify-commit oah/t" };
}

function signWithStandIn(world) {
  const gpg = program(
    world,
    "../gpg-stand-in",
    `cat >/dev/null; [ -e "$WORLD/key" ] || exit 2
printf '\\n[GNUPG:] SIG_CREATED \\n' >&2
printf '%s\\n' '-----BEGIN PGP SIGNATURE-----' stand-in '-----END PGP SIGNATURE-----'`,
  );
  world.sh(`git config gpg.program "${gpg}"`);
  return { supply: 'touch "$WORLD/key"', verify: "git cat-file commit oah/t | grep '^gpgsig '" };
}

Deno.test("commits are signed where the user signs, also after a sync, and never made unsigned instead", async () => {
  await using world = scriptedWorld({ review: [APPROVES, APPROVES] });
  const { supply, verify } = hasTool("ssh-keygen") ? signWithSsh(world) : signWithStandIn(world);
  world.sh("git config commit.gpgSign true && git config log.showSignature true");

  (await world.run()).refused("OAH_COMMIT_FAILED");
  assert.equal(log(world, "%H"), "");
  world.sh(supply);
  (await world.oah("answer", "t", "retry")).ok();
  world.sh(verify);

  world.pushAsTeammate({ "NEWS.md": "News\n" });
  const { independent } = (await world.oah("sync", "t", "--json")).ok().json;
  world.sh(verify);
  assert.equal(independent, "yes");
});
