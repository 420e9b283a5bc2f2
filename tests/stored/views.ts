import { join } from "node:path";

/** What stands for the world's folder in a stored file. */
export const PLACE = "/stored-world";
export const fileOf = (format, ending) => join(import.meta.dirname, `format-${format}.${ending}`);

/** What a user sees of a store alone, without its repository or worktrees. */
export async function viewsOf(world, tasks) {
  const shown = async (...words) =>
    JSON.parse((await world.oah(...words, "--json")).ok().stdout.replaceAll(world.root, PLACE));
  const views = {};
  await Promise.all(tasks.map(async (task) => {
    const [status, log] = await Promise.all([shown("status", task), shown("log", task)]);
    const { title, base, spend, intent, scope, ending, rounds, notices } = status;
    views[task] = { title, base, spend, intent, scope, ending, rounds, notices, log };
  }));
  return {
    tasks: views,
    lessons: (await shown("lessons")).lessons.map(({ id, evidence }) => ({ id, evidence })),
  };
}
