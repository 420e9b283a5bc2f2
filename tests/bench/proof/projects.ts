// Reads a folder of real histories: `NAME.bundle` and `NAME.json` for each project, and its suite's command.
import { join } from "node:path";
import { exists } from "../../support/world.ts";

function suiteInTable(readme, name) {
  const rows = readme.split("\n").filter((line) => line.startsWith("|"))
    .map((line) => line.split(/(?<!\\)\|/).slice(1).map((cell) => cell.trim().replaceAll("\\|", "|")));
  const column = rows.find((cells) => cells.includes("Suite"))?.indexOf("Suite");
  const row = rows.find(([first]) => first === name || first.endsWith(`/${name}`));
  return row?.[column]?.match(/`(.+?)`/)?.[1];
}

function suiteOf(folder, name) {
  const read = (file) => exists(join(folder, file)) ? Deno.readTextFileSync(join(folder, file)) : "";
  const suite = read(`${name}.suite`).trim() || suiteInTable(read("README.md"), name);
  if (!suite) throw new Error(`Neither ${name}.suite nor README.md in ${folder} has the suite of ${name}.`);
  return suite;
}

export function projectsIn(folder) {
  const names = [...Deno.readDirSync(folder)].flatMap(({ name }) => name.match(/^.+(?=\.bundle$)/) ?? []);
  return names.sort().map((name) => ({
    name,
    bundle: join(folder, `${name}.bundle`),
    suite: suiteOf(folder, name),
    commits: JSON.parse(Deno.readTextFileSync(join(folder, `${name}.json`))),
  }));
}
