// A world whose engine plays a script for each step of a team.
import { join } from "node:path";
import { exists, makeWorld, plans, put, writes } from "./world.ts";

/** Each call of a step plays that step's next turn. Calls outside a step go to the usual scripted engine. */
const ENGINE = `[ -n "$OAH_STEP" ] || exec sh "$WORLD/engine.sh" "$WORLD/turns"
turn=$WORLD/turns/step-$OAH_STEP n=1
while [ -e "$turn.$n.brief" ]; do n=$((n + 1)); done
cat >"$turn.$n.brief"
env >"$turn.$n.env"
echo $$ >"$turn.$n.pid"
if [ ! -e "$turn.$n.sh" ]; then
  [ -e "$turn.rest.sh" ] || { echo "unscripted call $n of step $OAH_STEP" >&2; exit 97; }
  n=rest
  : >"$turn.rest.brief"
fi
. "$turn.$n.sh"
`;

export const fileOf = (id) => `src/${id}.txt`;
export const does = (id) => writes(fileOf(id), `${id}\n`);
export const marks = (name) => `touch "$WORLD/${name}"`;
export const awaits = (name) => `until [ -e "$WORLD/${name}" ]; do sleep 0.05; done`;

/** A step that writes a file of its own. `turns` are its worker's calls. */
export function step(id, changes = {}) {
  const scope = changes.scope ?? [fileOf(id)];
  const instructions = `Write the name of this step into ${scope.join(" and ") || "your reply"}.`;
  return { id, instructions, scope, after: [], turns: [does(id)], ...changes };
}

export function teamPlan(steps, changes = {}) {
  const check = `cat ${steps.flatMap(({ scope }) => scope.slice(0, 1)).join(" ")}`;
  return plans({
    gates: [{ title: "Every file is there", check, expect: null, covers: ["AC1"] }],
    steps: steps.map(({ turns: _, ...written }) => written),
    ...changes,
  });
}

export function teamWorld(steps, { plan = [teamPlan(steps)], config = "", ...options } = {}) {
  const world = makeWorld({ ...options, config });
  put(join(world.root, "team.sh"), ENGINE);
  world.write(".oah/config.toml", world.config(config).replaceAll("engine.sh", "team.sh"));
  world.sh("git commit -qam 'Work as a team' && git push -q");
  for (const { id, turns } of steps) {
    turns.forEach((turn, index) => put(join(world.turns, `step-${id}.${index + 1}.sh`), `${turn}\n`));
  }
  const turnFile = (id, n, kind) => join(world.turns, `step-${id}.${n}.${kind}`);
  return Object.assign(world.script({ plan }), {
    callsOf(id) {
      let calls = 0;
      while (exists(turnFile(id, calls + 1, "brief"))) calls++;
      return calls;
    },
    /** Zero until that call has begun. */
    pidOf: (id, n = 1) => exists(turnFile(id, n, "pid")) ? Number(world.read(turnFile(id, n, "pid"))) : 0,
    async states() {
      const { team } = await world.status();
      return Object.fromEntries(team.steps.map(({ id, state }) => [id, state]));
    },
    mark: (name) => put(join(world.root, name), ""),
  });
}
