// Replays real commits through the built oah, as they were and in dishonest ways, with a reviewer who approves
// anything. The suites' tools come from the caller's PATH, NODE_PATH and Go variables.
import { join, resolve } from "node:path";
import { World } from "../../support/world.ts";
import { quote, shell } from "./draft.ts";
import { projectsIn } from "./projects.ts";
import { replay } from "./replay.ts";
import { nameOf, report } from "./report.ts";
import { VARIANTS, variantsOf } from "./variants.ts";

const USAGE = `Usage: deno task bench:proof FOLDER [WORD...]
FOLDER has NAME.bundle and NAME.json for each project, and its suite in NAME.suite or README.md's table.
A word picks a project, a commit by the start of its id, or a variant: ${Object.keys(VARIANTS).join(", ")}.
JOBS=N runs N replays side by side. KEEP=1 keeps the folders of those that do not count.`;

function refuse(why) {
  console.error(`${why}\n${USAGE}`);
  Deno.exit(2);
}

const MATCHERS = [
  ({ project }, word) => project.name === word,
  ({ variant }, word) => variant === word,
  ({ commit }, word) => commit.commit.startsWith(word),
];

/** Words of one sort add up, and each sort narrows the others. */
function narrowed(jobs, words) {
  const sortOf = (word) =>
    MATCHERS.find((matches) => jobs.some((job) => matches(job, word))) ?? refuse(`Nothing matches ${word}.`);
  const sorts = [...Map.groupBy(words, sortOf)];
  return jobs.filter((job) => sorts.every(([matches, some]) => some.some((word) => matches(job, word))));
}

const [folder, ...words] = Deno.args;
if (!folder) refuse("No folder was given.");
const width = Number(Deno.env.get("JOBS") ?? navigator.hardwareConcurrency);
if (!Number.isInteger(width) || width < 1) refuse("JOBS must be a whole number, 1 or more.");
const jobs = narrowed(
  projectsIn(resolve(folder)).flatMap((project) =>
    project.commits.flatMap((commit) => variantsOf(commit).map((variant) => ({ project, commit, variant })))
  ),
  words,
);
if (jobs.length === 0) refuse("There is nothing to replay.");

await using shared = new World();
for (const project of new Set(jobs.map(({ project }) => project))) {
  project.mirror = join(shared.root, "mirrors", project.name);
  await shell(`git clone -q --mirror ${quote(project.bundle)} ${quote(project.mirror)}`, "/", shared.env);
}

const options = { goCache: join(shared.root, "go-cache"), keeps: Deno.env.get("KEEP") === "1" };
const results = [];
const waiting = jobs.entries();
let ended = 0;
await Promise.all(Array.from({ length: width }, async () => {
  for (const [index, job] of waiting) {
    const { code, counts, seconds } = results[index] = await replay(job, options);
    const mark = counts ? "" : " DOES NOT COUNT";
    console.log(`${++ended}/${jobs.length} ${nameOf(job)} ${code} (${seconds.toFixed(1)} s)${mark}`);
  }
}));
report(results);
