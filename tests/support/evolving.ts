// A scripted engine whose turns go by role and seat, since a panel's members run at the same time.
import { join } from "node:path";
import { APPROVES, BUILDS, makeWorld, plans, prints, put } from "./world.ts";

/** Plays turn N of its part, or else the part's usual turn. A panel member's part is `seat1` and so on. */
const ENGINE = `turns=$1
part=\${OAH_SEAT:+seat$OAH_SEAT}
part=\${part:-$OAH_ROLE}
n=1
while [ -e "$turns/$part.$n.brief" ]; do n=$((n + 1)); done
cat >"$turns/$part.$n.brief"
echo "$part" >>"$turns/calls"
for turn in "$turns/$part.$n.sh" "$turns/$part.sh"; do [ ! -e "$turn" ] || { . "$turn"; exit; }; done
echo "unscripted $part call $n" >&2; exit 97
`;

export const PANEL = ["seat1", "seat2", "seat3"];

/** A list gives a part's turns in order; a single turn is played whenever none of a list is left. */
export function cast(world, parts) {
  for (const [part, turns] of Object.entries(parts)) {
    if (!Array.isArray(turns)) put(join(world.turns, `${part}.sh`), `${turns}\n`);
    else turns.forEach((turn, index) => put(join(world.turns, `${part}.${index + 1}.sh`), `${turn}\n`));
  }
  return world;
}

export const wonders = (...questions) =>
  prints(
    JSON.stringify({
      assumptions: [],
      questions: questions.map((question) => ({ question, why: "It matters." })),
    }),
  );

/** The next spec: the conditions of these ids, and whatever else is given. */
export function reflects(ids = ["AC1"], { conditions = [], ...rest } = {}) {
  const kept = ids.map((id) => ({ id, text: `${id}, in other words` }));
  return prints(JSON.stringify({ summary: "The next spec.", conditions: [...kept, ...conditions], ...rest }));
}

/** A review's answer with other fields than an approval's. */
export function judges(fields) {
  const rest = JSON.stringify({ summary: "Read it.", confidence: 0.9, findings: [], ...fields }).slice(1);
  return `printf '{"token":"%s",' "$(sed -n '$s/^oah-token: //p' "$OAH_DIFF")"; ${prints(rest)}`;
}

/** Unless `parts` says otherwise, the greeting is planned and built, all approve, and nothing is left to wonder at. */
export function castWorld(parts = {}, options = {}) {
  const world = makeWorld(options);
  put(join(world.root, "engine.sh"), ENGINE);
  const approvers = Object.fromEntries(["reviewer", ...PANEL].map((part) => [part, APPROVES]));
  cast(world, { planner: plans(), builder: BUILDS, wonderer: wonders(), ...approvers });
  return cast(world, parts);
}

/** The parts that were called, with each run of panel members in the order of their seats. */
export const partsCalled = (world) =>
  world.calls.join(" ").replace(/seat\d( seat\d)*/g, (seats) => seats.split(" ").sort().join(" "));
