// Routes one call of the task `t` in a new process, as oah does, and prints the milliseconds and the model.
import "../../src/modes/index.ts";
import { surroundings } from "../../src/cli/terminal/environment.ts";
import { configFor, engineFor } from "../../src/engines/engine.ts";
import { observeWork } from "../../src/loop/facts.ts";
import { openSession } from "../../src/platform/repository.ts";
import { routeCall } from "../../src/routing/route.ts";
import { occasionOf } from "../../src/task/call_context.ts";
import { Task } from "../../src/task/task.ts";

export async function probe() {
  const session = await openSession({ ...surroundings(), signal: new AbortController().signal, report() {} });
  const task = new Task(session, "t");
  const { snapshot } = await observeWork(task);
  const engine = engineFor(task, "correction");

  const startedAt = performance.now();
  const occasion = await occasionOf(task, "correction", { kind: "free" }, snapshot.tree);
  const { model } = await routeCall(task, configFor(task, "correction"), engine, occasion, {});
  console.log(performance.now() - startedAt, model);
}
