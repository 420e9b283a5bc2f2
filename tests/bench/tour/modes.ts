// The tour's other ways to run a task.
import { clarity, PROOF, WHO } from "../../support/design.ts";
import { reflects, wonders } from "../../support/evolving.ts";
import { APPROVES, plans } from "../../support/world.ts";
import { scriptOne, workOn } from "./work.ts";

const FLOW = {
  name: "login",
  status: "passed",
  entrypoint: "/",
  assertions: ["It greets"],
  artifacts: ["README.md"],
};

export async function otherModes({ does, looks }, world, project) {
  const run = (task, as, ...flags) =>
    does("run", project.words(6), "--yes", "--task", task, ...flags, { as });
  world.script({
    plan: [plans({ ...workOn("d", project).plan, clarity: clarity(0.4), questions: [WHO, PROOF] })],
  });
  await does("design", project.words(4), "--task", "d", { exit: 1 });
  await does("answer d take", { exit: 1, as: "answer, one question of a design" });
  (await world.oah("release", "d", "--abandon")).ok();

  const parts = ["w", "x", "y", "z"].map((id) => ({ id, module: project.pick() }));
  const steps = parts.map(({ id, module }) => ({
    id,
    instructions: `Add a comment to the end of ${module}.`,
    scope: [module],
  }));
  const gates = [{ title: "It is edited", check: `cat ${parts[0].module}`, expect: "// w", covers: ["AC1"] }];
  // Workers start at once, so any of them may get any turn.
  const turn = `case $OAH_STEP in ${
    parts.map(({ id, module }) => `${id}) echo '// ${id}' >>${module};;`).join(" ")
  } esac`;
  const engine = world.read("../engine.sh");
  world.write("../engine.sh", `[ -z "$OAH_STEP" ] || { cat >/dev/null; ${turn}; exit; }\n${engine}`);
  world.script({
    plan: [plans({ scope: parts.map(({ module }) => module), gates, steps })],
    review: [APPROVES],
  });
  await run("team", "run --team 4", "--team", "4");

  scriptOne(world, workOn("evolve", project));
  world.script({ plan: [wonders("What is missing?"), reflects()] });
  await run("evolve", "run --evolve, one generation", "--evolve");

  const { plan, builds } = workOn("more", project);
  const guards = [{ title: "It greets", check: "sh src/hi.sh", covers: ["AC1"] }];
  scriptOne(world, { plan: { ...plan, gates: guards }, builds });
  await run(
    "more",
    "run --optimize, one attempt",
    "--optimize",
    "ls s?c | wc -l",
    "--maximize",
    "--tries",
    "1",
  );

  const mine = workOn("mine", project);
  world.script({ plan: [plans(mine.plan)], review: [APPROVES] });
  world.sh(`git switch -qc mine; ${mine.builds}; git add ${mine.plan.scope.join(" ")}; git commit -qm Mine`);
  await does("adopt --yes");
  world.sh("git switch -q -");

  const manifest = JSON.stringify({ version: 1, startedAt: "NOW", flows: [FLOW] });
  const report = `echo '${manifest}' | sed "s/NOW/$(date -u +%Y-%m-%dT%H:%M:%SZ)/" >"$OAH_EVIDENCE_REPORT"`;
  await does("evidence record --here", "--", "sh", "-c", report);
  await looks("evidence verify --here");
}
