import { DatabaseSync } from "node:sqlite";
import {
  APPROVES,
  BUILDS,
  finding,
  FIXES,
  makeWorld,
  manualWorld,
  plans,
  put,
  reviews,
} from "../support/world.ts";

export const ONE_CORRECTION = {
  plan: [plans()],
  initial: [BUILDS],
  review: [reviews(finding()), APPROVES],
  correction: [FIXES],
};

/** The bytes of the brief and the diff in two rounds: of a 1,000-line change, and after a one-line correction. */
export async function bytesOfTwoReviews() {
  const lines = Array.from({ length: 1000 }, (_, n) => `total_${n}=$((price_${n} * count_${n}))\n`);
  const counts = (turn) => `wc -c <"$OAH_DIFF" >>"$WORLD/sizes"; ${turn}`;
  await using world = makeWorld().script({
    plan: [plans()],
    initial: [`${BUILDS}; cp "$WORLD/totals.sh" src/`],
    review: [counts(reviews(finding({ path: "src/totals.sh" }))), counts(APPROVES)],
    correction: ["sed 's/price_500 /cost_500 /' \"$WORLD/totals.sh\" >src/totals.sh"],
  });
  put(`${world.root}/totals.sh`, lines.join(""));
  (await world.run()).ok();
  return world.read("../sizes").trim().split("\n").map((size, at) =>
    Number(size) + new TextEncoder().encode(world.brief("review", at + 1)).length
  );
}

/** Copies of the landed task `t`, each with its share of the events. */
export function addPastTasks(world, tasks, events) {
  const db = new DatabaseSync(`${world.repo}/.git/oah/state.db`);
  const history = db.prepare("SELECT type, key, at, data FROM events WHERE task = 't' ORDER BY id").all();
  const closed = history.find(({ type }) => type === "closed");
  const work = history.filter((event) => event !== closed);
  const padded = [...Array.from({ length: events / tasks - 1 }, (_, n) => work[n] ?? work.at(-1)), closed];
  const insert = db.prepare("INSERT INTO events (task, type, key, at, data) VALUES (?, ?, ?, ?, ?)");
  db.exec("BEGIN");
  for (let n = 0; n < tasks; n++) {
    for (const { type, key, at, data } of padded) {
      insert.run(
        `past-${n}`,
        type,
        key && `past-${n}`,
        at,
        data.replace(/(?<=["/])t(?=["/.])/g, `past-${n}`),
      );
    }
  }
  db.exec("COMMIT");
  db.close();
}

/** One open task that is ready, among past ones. */
export async function longHistory(tasks, events) {
  const world = makeWorld({ standing: "sh src/hi.sh" }).script(ONE_CORRECTION);
  (await world.run()).ok();
  (await world.land()).ok();
  world.sh("git pull -q");
  const gates = [{ title: "Loud", check: "sh src/loud.sh", expect: "HELLO", covers: ["AC1"] }];
  world.script({ plan: [plans({ gates })], initial: ["echo 'echo HELLO' >src/loud.sh"], review: [APPROVES] });

  addPastTasks(world, tasks, events);
  (await world.oah("run", "shout", "--task", "open", "--yes")).ok();
  return world;
}

/** Commits that many files on `branch`, and makes it the remote's main. */
export function addFiles(world, count, branch) {
  for (let n = 0; n < count; n++) {
    put(`${world.repo}/src/p${n % 50}/m${n % 1000}/f${n}.js`, `export const n = ${n};\n`);
  }
  world.sh(`git add -A && git -c gc.auto=0 commit -qm files && git push -q origin ${branch}:main`);
  world.sh("git gc -q && sleep 1 && git status --short");
}

/** A task with met gates in a repository of many files. */
export async function manyFiles(count) {
  const world = await manualWorld({ standing: "sh src/hi.sh" });
  world.sh(BUILDS);
  addFiles(world, count, "work");
  (await world.oah("gates", "check", "--approve")).ok();
  return world;
}
