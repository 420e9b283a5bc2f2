// A project drawn from a seed, so that no run of the tour meets inputs that oah was tuned to.
import { put } from "../../support/world.ts";

const SYLLABLES = "ba ko ri mu te sa lo vi ne da pu ze fi go ha ju".split(" ");

export function drawing(seed) {
  const below = (n) => (seed = seed * 48_271 % 2_147_483_647) % n;
  const word = () => Array.from({ length: 2 + below(3) }, () => SYLLABLES[below(16)]).join("");
  return { below, word, words: (n) => Array.from({ length: n }, word).join(" ") };
}

/** Mostly TypeScript that imports earlier modules, near and far, with Python, tests and docs between. */
function filesOf(count, { below, word, words }) {
  const folders = Array.from(
    { length: Math.ceil(count / 25) },
    (_, n) => `packages/p${n % 40}/${word()}${n}`,
  );
  const modules = [];
  return Array.from({ length: count }, (_, n) => {
    const stem = `${folders[Math.floor(n / 25)]}/${word()}${n}`;
    const body = (line) => Array.from({ length: 3 + below(20) }, line).join("");
    if (n % 10 === 8) return [`${stem}.md`, `# ${words(3)}\n\n${body(() => `${words(9)}.\n`)}`];
    if (n % 10 === 9) {
      return [
        `${stem}.py`,
        `import os\n\n${body(() => `def ${word()}(x):\n    return x + ${n}\n\n`)}`,
      ];
    }
    const used = Array.from(
      { length: Math.min(modules.length, below(5)) },
      () => modules.at(-1 - below(Math.min(modules.length, below(4) ? 30 : count))),
    );
    const path = `${stem}${n % 10 === 7 ? ".test" : ""}.ts`;
    if (n % 10 !== 7) modules.push([path, n]);
    const imports = used.map(([from, its]) => `import { value${its} } from "../../../${from}";\n`).join("");
    const functions = body(() =>
      `export function ${word()}${below(99)}(x: number) {\n  return x * ${below(999)};\n}\n`
    );
    return [path, `${imports}export const value${n} = ${n};\n${functions}`];
  });
}

/** Commits `files` files and `commits` commits of edits to them, and returns the paths of the TypeScript modules. */
export function growProject(world, { files: count, commits }, draw) {
  const files = filesOf(count, draw);
  const data = (text) => `data ${text.length}\n${text}\n`;
  const commit = (n, changed) =>
    `commit refs/heads/main\ncommitter Tester <tester@example.invalid> ${1_700_000_000 + 600 * n} +0000\n` +
    data(draw.words(5)) + (n === 0 ? `from ${world.sh("git rev-parse HEAD")}\n` : "") +
    changed.map(([path, text]) => `M 644 inline ${path}\n${data(text)}`).join("");
  const history = Array.from({ length: commits - 1 }, (_, n) => {
    const at = draw.below(count);
    return commit(
      n + 1,
      files.slice(at, at + 1 + draw.below(4)).map((
        [path, text],
      ) => [path, `${text}\n`.padEnd(text.length + 1 + n % 7)]),
    );
  });
  put(`${world.root}/stream`, commit(0, files) + history.join(""));
  world.sh('git fast-import --quiet <"$WORLD/stream" && git reset -q --hard');
  return files.map(([path]) => path).filter((path) => /\d\.ts$/.test(path));
}

/** The committed files of the landed task `t`, again for each past task. */
export function copyPaperwork(world, tasks, { words }) {
  for (const path of world.sh("git ls-files .oah/tasks/t docs/wiki/task-records").split("\n")) {
    const text = world.read(path);
    for (let n = 0; n < tasks; n++) {
      world.write(path.replace(/\bt(?=\/|\.md)/, `past-${n}`), text.replaceAll("Greet by name", words(4)));
    }
  }
}
