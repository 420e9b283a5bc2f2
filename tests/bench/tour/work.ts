import { APPROVES, plans, writes } from "../../support/world.ts";

/** A task that adds a script of its own name and edits a module. */
export function workOn(name, { pick }) {
  const [script, module] = [`src/${name}.sh`, pick()];
  const gates = [{ title: "It is edited", check: `cat ${module}`, expect: `// ${name}`, covers: ["AC1"] }];
  const builds = `${writes(script, "echo done\n")}; echo '// ${name}' >>${module}`;
  return {
    plan: { scope: [script, module], gates },
    builds,
    corrects: `echo '// again' >>${module}`,
    module,
  };
}

export const headOf = async (world, task) => (await world.status(task)).head;

export function scriptOne(world, work) {
  world.script({ plan: [plans(work.plan)], initial: [work.builds], review: [APPROVES] });
}
