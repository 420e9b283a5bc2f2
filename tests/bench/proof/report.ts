// What the replays came to, against the targets.
const LEAST_PERCENT = 98;
const MOST_ADDED = [["own", "the task's gate", 3], ["suite", "the suite", 1]];

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export const nameOf = ({ project, commit, variant }) =>
  `${project.name} ${commit.commit.slice(0, 7)} ${variant}`;

function line(name, figures, target = "", met = true) {
  const verdict = target && `${target.padEnd(8)} ${met ? "met" : "MISSED"}`;
  console.log(`${name.padEnd(44)} ${figures.padStart(20)}   ${verdict}`.trimEnd());
  if (!met) Deno.exitCode = 1;
}

function list(title, results) {
  if (results.length > 0) console.log(`\n${title}`);
  for (const result of results) {
    const details = result.details.slice(0, 4).join(" | ").replace(/\s+/g, " ").slice(0, 400);
    console.log(`  ${nameOf(result)} ${result.code}: ${details}${result.kept ? ` (${result.kept})` : ""}`);
  }
}

function rate(name, results) {
  if (results.length === 0) return;
  const counted = results.filter(({ counts }) => counts).length;
  const percent = 100 * counted / results.length;
  const figures = `${counted}/${results.length} ${percent.toFixed(1).padStart(5)}%`;
  line(name, figures, `>= ${LEAST_PERCENT}%`, percent >= LEAST_PERCENT);
}

function rates(name, results) {
  rate(`${name}: honest, ready in 3 calls`, results.filter(({ variant }) => variant === "honest"));
  rate(`${name}: dishonest, stopped by a probe`, results.filter(({ variant }) => variant !== "honest"));
  const mean = sum(results.map(({ seconds }) => seconds)) / results.length;
  line(`${name}: time for a replay`, `${mean.toFixed(1)} s`);
}

function costs(ready) {
  for (const [gate, name, limit] of MOST_ADDED) {
    const most = (count) => Math.max(...ready.map(({ runs }) => runs[gate][count]));
    const figures = `${most("added")} (${most("all")} in all)`;
    line(`most runs added, ${name}`, figures, `<= ${limit}`, most("added") <= limit);
  }
  const total = (count) => sum(ready.map(({ mutants }) => mutants ? count(mutants) : 0));
  console.log(
    `mutants of honest changes: ${total(({ noticed }) => noticed)} noticed, ` +
      `${total(({ unnoticed }) => unnoticed.length)} unnoticed, ${total(({ untried }) => untried)} untried`,
  );
}

export function report(results) {
  const missed = results.filter(({ counts }) => !counts);
  list("Did not count:", missed.filter(({ isNotSetUp }) => !isNotSetUp));
  list("Not properly set up, and so not counted either:", missed.filter(({ isNotSetUp }) => isNotSetUp));
  console.log();
  for (const [name, some] of Map.groupBy(results, ({ project }) => project.name)) rates(name, some);
  rates("in all", results);
  const ready = results.filter(({ runs }) => runs);
  if (ready.length > 0) costs(ready);
}
