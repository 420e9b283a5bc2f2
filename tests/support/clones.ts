// Several clones of one bare remote, which share their leases.
import assert from "node:assert/strict";
import { join } from "node:path";
import { makeWorld } from "./world.ts";

export const REF = "refs/oah/leases";

/** `clones[i](...words)` runs oah in the clone of "Mate i". */
export function sharedWorld(count, { skew = 0, ...options } = {}) {
  const world = makeWorld({ config: `[leases]\nshared = true\nclock_skew_seconds = ${skew}`, ...options });
  const clones = Array.from({ length: count }, (_, index) => {
    const cwd = join(world.root, `clone-${index}`);
    world.sh(`git clone -q --template= -c user.name='Mate ${index}' remote.git clone-${index}`, world.root);
    return Object.assign((...words) => world.oah(...words, { cwd }), { cwd });
  });
  return Object.assign(world, { clones });
}

export const boardText = (world) => world.sh(`git log --format=%B ${REF}`, world.remote);
export const claimsOf = (world) => JSON.parse(boardText(world).replace(/^.*\n\n/, "")).claims;

/** As anyone who can push could. */
export function writeBoard(world, text) {
  const file = world.write(join(world.root, "board.txt"), `oah leases [skip ci]\n\n${text}`);
  world.sh(`git update-ref ${REF} $(git commit-tree -F '${file}' $(git mktree </dev/null))`, world.remote);
}

/**
 * The remote holds each push until `count` have arrived, so that every racer has read the same board and found
 * the paths free. Without that, start-up spreads them too far to meet.
 */
function gatherPushes(world, count) {
  world.write(
    join(world.remote, "hooks/pre-receive"),
    `#!/bin/sh
touch "$WORLD/arrived/$$"
for _ in $(yes | head -600); do [ "$(ls "$WORLD/arrived" | wc -l)" -ge ${count} ] && exit; sleep 0.1; done
exit 1
`,
    0o755,
  );
  return () => world.sh("rm -rf arrived && mkdir arrived", world.root);
}

/** Eight clones want one path, and one must win each time. Then each wants its own, and all must. */
export async function raceClones(rounds) {
  await using world = sharedWorld(8);
  const { clones } = world;
  const regather = gatherPushes(world, clones.length);
  for (let round = 0; round < rounds; round++) {
    regather();
    const spellings = [`src/part-${round}`, `SRC/Part-${round}/`, `./src/part-${round}`];
    const results = await Promise.all(
      clones.map((oah, index) => oah("start", `r${round}-${index}`, "--scope", spellings[index % 3])),
    );
    const story = `round ${round}:\n${results.map(({ all }) => all).join("")}`;
    assert.equal(world.sh("ls arrived | wc -l", world.root).trim(), "8", story);
    const winners = results.flatMap(({ code }, index) => code === 0 ? [index] : []);
    assert.equal(winners.length, 1, story);
    const name = `r${round}-${winners[0]}`;
    for (const loser of results.filter(({ code }) => code !== 0)) {
      loser.refused("OAH_LEASE_CONFLICT");
      assert.ok(loser.stderr.includes(`${name} (Mate ${winners[0]}, in another clone) holds `), story);
    }
    assert.deepEqual(claimsOf(world).map((claim) => claim.name), [name]);
    (await clones[winners[0]]("release", name)).ok();
  }

  regather();
  const results = await Promise.all(
    clones.map((oah, index) => oah("start", "own", "--scope", `src/${index}`)),
  );
  for (const result of results) result.ok();
  assert.deepEqual(
    claimsOf(world).map(({ scope }) => scope[0]).sort(),
    clones.map((_, index) => `src/${index}`),
  );
  assert.equal(world.sh(`git rev-list --count ${REF}`, world.remote), "1");
}
