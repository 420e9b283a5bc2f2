// How many runs of each gate the probes added to a task, mutants aside.
import { DatabaseSync } from "node:sqlite";

/** On the base, and after the work. */
const WITHOUT_PROBES = 2;

/** From the store, since progress shows one line for a probe that runs twice in a row. */
function probeLabels(world) {
  const db = new DatabaseSync(`${world.repo}/.git/oah/state.db`);
  const rows = db.prepare("SELECT data FROM events WHERE type = 'room-used'").all();
  db.close();
  return rows.map(({ data }) => JSON.parse(data).label);
}

export function gateRuns(world, progress) {
  const labels = probeLabels(world);
  function runsOf(ref) {
    const plain = progress.split("\n").filter((line) => line.includes(` > gate ${ref}: `)).length;
    const probes = labels.filter((label) => label.startsWith(`gate ${ref} `)).length;
    // Gates with the same check share a run. What that saves must not hide a probe's runs.
    return { all: plain + probes, added: Math.max(0, plain - WITHOUT_PROBES) + probes };
  }
  return { own: runsOf("G1"), suite: runsOf("standing:S1") };
}
