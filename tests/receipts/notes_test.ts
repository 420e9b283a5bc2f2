import assert from "node:assert/strict";
import { join } from "node:path";
import { Git } from "../../src/platform/git.ts";
import { fetchReceipts, pushReceipt, readReceipts } from "../../src/receipts/notes.ts";
import { program } from "../support/landing.ts";
import { cloneAs, receiptFor, receiptsOn } from "../support/receipts.ts";
import { refuses } from "../support/unit.ts";
import { makeWorld } from "../support/world.ts";

const { signal } = new AbortController();
const remoteOf = (world, { cwd }) => ({ git: new Git(cwd, world.env), remote: "origin", timeoutSeconds: 60 });
const authors = (receipts) => receipts.map(({ by }) => by).sort();

Deno.test("clones that publish at once lose nothing, on one commit or on several", async () => {
  await using world = makeWorld();
  const commits = [world.remoteHead, world.pushAsTeammate({ "a.txt": "a\n" })];
  const names = ["A", "B", "C", "D", "E", "F"];
  // No first push goes on until all have begun, so every clone has built on the same notes.
  program(
    world,
    join(world.remote, "hooks/pre-receive"),
    `touch "$WORLD/turns/$$"; until [ $(ls "$WORLD/turns" | wc -l) -ge ${names.length} ]; do sleep 0.05; done`,
  );
  const clones = names.map((name) => remoteOf(world, cloneAs(world, name)));
  await Promise.all(names.map((by, n) => pushReceipt(clones[n], receiptFor(commits[n % 2], { by }), signal)));
  assert.deepEqual(commits.map((sha) => authors(receiptsOn(world, sha))), [["A", "C", "E"], ["B", "D", "F"]]);

  const notes = await fetchReceipts(clones[0]);
  assert.deepEqual(authors((await readReceipts(clones[0].git, commits[1])).receipts), ["B", "D", "F"]);
  await pushReceipt(clones[0], receiptFor(commits[0], { by: "A" }), signal);
  assert.equal(await fetchReceipts(clones[0]), notes);
});

Deno.test("publishing leaves other notes, foreign lines and the user's settings alone", async () => {
  await using world = makeWorld();
  const head = world.remoteHead;
  world.sh(`git notes --ref=oah add -m '{"version":2}' && git push -q origin refs/notes/oah
    git notes add -m mine && git config core.notesRef refs/notes/commits && git config commit.gpgSign true
    git config --add remote.origin.fetch '+refs/notes/*:refs/notes/origin/*'`);
  const look = () =>
    world.sh("cat .git/config; git notes show; git status --porcelain; git rev-parse refs/notes/commits");
  const [before, to] = [look(), remoteOf(world, { cwd: world.repo })];
  await pushReceipt(to, receiptFor(head), signal);
  assert.equal(look(), before);
  assert.deepEqual(receiptsOn(world, head).map(({ version }) => version), [2, 1]);
  assert.deepEqual((await readReceipts(to.git, head)).ignored, ["a newer oah wrote it"]);
  assert.equal(world.sh("git for-each-ref --format='%(refname)' refs/notes", world.remote), "refs/notes/oah");

  const large = receiptFor(head, { kept: Array(100).fill("x".repeat(4000)) });
  await refuses(() => pushReceipt(to, large, signal), "OAH_RECEIPT_TOO_LARGE", /256 KiB/);
  program(world, join(world.remote, "hooks/pre-receive"), "echo no notes here; exit 1");
  const refusal = await refuses(
    () => pushReceipt(to, receiptFor(head, { by: "B" }), signal),
    "OAH_RECEIPT_NOT_PUBLISHED",
  );
  assert.match(refusal.details.join(), /no notes here/);

  world.sh(`yes | head -n 3000000 | git notes --ref=oah add -f -F - && git rev-parse refs/notes/oah`);
  assert.deepEqual(await readReceipts(to.git, head), {
    receipts: [],
    ignored: ["the note has more than 1,000 receipts or 4 MiB"],
  });
});
