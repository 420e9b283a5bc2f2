// A disk that is really full: a small tmpfs, in a mount namespace that only this test sees. This file starts
// itself again in there.
import assert from "node:assert/strict";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { launch, storeOf } from "../support/crash.ts";
import { copyOf, makeTemplate, play, undisturbed } from "../support/crash_story.ts";
import { exists, OAH, put } from "../support/world.ts";

const DISK = Deno.env.get("OAH_SMALL_DISK");
const FILLER = `${DISK}/filler`;
const FILLS = `cat /dev/zero >'${FILLER}' 2>/dev/null`;

async function inOwnNamespace() {
  const folder = Deno.makeTempDirSync({ prefix: "oah-disk-" });
  const inside = (...command) =>
    new Deno.Command("unshare", {
      args: ["-Urm", "sh", "-c", 'mount -t tmpfs -o size=12m tmpfs "$0" && exec "$@"', folder, ...command],
      env: { OAH_SMALL_DISK: folder, OAH_BIN: OAH },
      ...{ stdout: "inherit", stderr: "inherit" },
    }).output();
  try {
    const canMount = await inside("true").then(({ success }) => success, () => false);
    assert.ok(canMount, "A full disk cannot be tested here: it takes Linux, unshare and user namespaces.");
    const { success } = await inside(
      Deno.execPath(),
      "test",
      "-A",
      "--no-check",
      "--no-config",
      import.meta.filename,
    );
    assert.ok(success, "see the output above");
  } finally {
    Deno.removeSync(folder);
  }
}

function fillUpTo(world, freeKiB) {
  world.sh(`${FILLS} || true`);
  Deno.truncateSync(FILLER, Math.max(0, Deno.statSync(FILLER).size - freeKiB * 1024));
}

/** A store that has been in use has a log file with room in it, and goes on recording when the disk is full. */
function withRoomInTheLog(world) {
  const db = new DatabaseSync(storeOf(world));
  db.exec("CREATE TABLE used AS SELECT zeroblob(3500000); DROP TABLE used; PRAGMA wal_checkpoint(RESTART)");
  return { [Symbol.dispose]: () => db.close() };
}

/** Plays the story. Each command that meets the full disk must refuse, and then space is freed. */
async function onSmallDisk(template, plain, { prepare, before }) {
  const folder = Deno.makeTempDirSync({ dir: DISK });
  using _folder = {
    [Symbol.dispose]: () =>
      [folder, FILLER].filter(exists).forEach((path) => Deno.removeSync(path, { recursive: true })),
  };
  await using world = copyOf(template, folder);
  using _prepared = prepare?.(world);
  let refusals = 0;
  const outcome = await play(world, async (args, phase) => {
    if (refusals === 0) before?.(world, phase);
    const result = await launch(world, args).done;
    const wasFull = exists(FILLER);
    if (wasFull) Deno.removeSync(FILLER);
    if (!wasFull || result.code === 0) return result;
    refusals++;
    const { code, next } = JSON.parse(result.stdout);
    assert.match(code, /^OAH_(IO|GIT|SETUP|ENGINE)_FAILED$/, result.story);
    assert.match(result.story, /space|disk/i);
    assert.doesNotMatch(result.story, /^\s+at .*:\d+:\d+\)?$/m);
    assert.ok(next, result.story);
    return { failed: true };
  });
  assert.equal(outcome, plain.outcome);
  assert.equal(refusals, 1);
}

async function fullAtManyMoments(t) {
  await using template = await makeTemplate();
  const plain = await undisturbed(template);
  const step = (name, how) => t.step(name, () => onSmallDisk(template, plain, how));

  // The run needs about 2 MiB, so these run out at moments all through it.
  for (const free of [0, 40, 100, 160, 300, 500, 700, 900, 1100, 1300, 1500]) {
    await step(`${free} KiB are free at the start`, { before: (world) => fillUpTo(world, free) });
  }
  await step("it is full at the landing", {
    before: (world, phase) => phase === "land" && fillUpTo(world, 0),
  });

  const once = `[ -e "$WORLD/filled" ] || { : >"$WORLD/filled"; ${FILLS}; }`;
  await step("it fills up in a commit, while the store has room", {
    prepare(world) {
      world.write(".git/hooks/pre-commit", `${world.read(".git/hooks/pre-commit")}${once}; true\n`);
      return withRoomInTheLog(world);
    },
  });
  await step("it fills up in a check, which fails for that, while the store has room", {
    prepare(world) {
      // The suite is the only one to call grep in this way. It needs more than its own litter frees.
      const writes =
        `${once}; head -c 500000 /dev/zero >"${DISK}/temp"; ok=$?; rm "${DISK}/temp"; [ $ok = 0 ] || exit 1`;
      const grep = `#!/bin/sh\nif [ "$2" = PORT ] && [ -e src/names.txt ]; then ${writes}; fi\n`;
      put(join(world.bin, "grep"), `${grep}exec "$WORLD/tools/grep" "$@"\n`, 0o755);
      return withRoomInTheLog(world);
    },
  });
}

Deno.test(
  "on a full disk oah refuses with a code, and once space is freed the task lands the same",
  DISK ? fullAtManyMoments : inOwnNamespace,
);
