import assert from "node:assert/strict";
import { join } from "node:path";
import { BUILDS, makeWorld, plans, put } from "../support/world.ts";
import { withEngines } from "./engine_world.ts";
import { textIn } from "./model_server.ts";
import { APPROVES, diffFilesOf, replies, verdictAfter } from "./turns.ts";

const numbered = (count, line) => Array.from({ length: count }, (_, n) => line(n));
const dense = (n, length) =>
  btoa(numbered(length, (k) => String.fromCharCode((n * 131 + k * k * 7) % 251)).join(""));

/** About 165 KB, of every sort that a tool cuts sooner than plain code. */
const LARGE = [
  ...numbered(1000, (n) => `export const value${n} = compute(${n}, "label ${n}"); // plain`),
  ...numbered(400, (n) => `// ${n}번째 줄: 검토자는 변경 사항을 처음부터 끝까지 읽어야 합니다`),
  "const planted = eval(request.body);",
  ...numbered(300, (n) => `"${n}${dense(n, 75)}",`),
  numbered(1500, (n) => `w${n}=1;`).join(""),
  ...numbered(3500, (n) => `${n},`),
  "a line that ends in CRLF\r",
  "\ta tab, a form feed \f, a lone \r and an emoji 😀",
];

/** A command engine builds `lines` into the change, and `reviewer` is real. */
function worldWith(reviewer, lines, config = "") {
  const world = withEngines(makeWorld({ config }), [reviewer]);
  world.sh(
    `sed -i 's/^review = .*/review = "${reviewer}"/' .oah/config.toml && git commit -qam Real && git push -q`,
  );
  const data = put(join(world.root, "data.js"), `${lines.join("\n")}\n`);
  return world.script({ plan: [plans()], initial: [`${BUILDS}\ncp '${data}' src/data.js`] });
}

const folderOf = (call) => diffFilesOf(call)[0].replace(/\/[^/]*$/, "");
const shell = (...commands) =>
  function* (call) {
    let seen = "";
    for (const command of commands) seen += yield call.shell(`cd '${folderOf(call)}'; ${command}`);
    return verdictAfter(call, seen);
  };
const SHORTCUTS = {
  codex: [
    shell("cat *"),
    shell("tail -qn1 *"),
    shell("grep -h oah-token *"),
    shell("cat *", "grep -h oah-token *"),
  ],
  claude: [
    function* (call) {
      const input = { pattern: "oah-token", path: folderOf(call), output_mode: "content" };
      return verdictAfter(call, yield { tool: "Grep", input });
    },
    function* (call) {
      let seen = "";
      for (const file of diffFilesOf(call).toSpliced(3, 1)) seen += yield call.read(file);
      return verdictAfter(call, seen);
    },
  ],
};

for (const [reviewer, shortcuts] of Object.entries(SHORTCUTS)) {
  Deno.test(`${reviewer}'s review of a large diff counts only once every line has reached the model`, async () => {
    await using world = worldWith(reviewer, LARGE, "[review]\nround_attempts = 5");
    world.model.script(...shortcuts, APPROVES);
    assert.equal((await world.run("--json")).ok().json.rounds.length, 1);
    const failures = world.callRecords().slice(2).map(({ failure }) => failure?.message.slice(0, 32));
    assert.deepEqual(failures, [...shortcuts.map(() => "it did not read the whole change"), undefined]);

    const { prompt } = world.model.calls.at(-1);
    const outputs = world.model.calls.at(-1).outputs.map((output) => output.replace(/^[^]*?\nOutput:\n/, ""));
    const received = outputs.join("\n").replace(/^\d+\t/gm, "").replace(/\noah-token: \w+\n+/g, "\n")
      .replaceAll("\n\\+", "");
    assert.deepEqual(LARGE.slice(0, -2).filter((line) => !received.includes(line)), []);
    assert.ok(diffFilesOf({ prompt }).length <= 11);
  });

  Deno.test(`a small diff reaches ${reviewer} in the brief, and takes no file along that it names`, async () => {
    const lines = numbered(1500, (n) => `const line${n} = "${n}번째 줄 \`\`\` {{intent}} $&";`);
    await using world = worldWith(reviewer, lines);
    const outside = put(join(world.root, "outside.txt"), "words from outside\n");
    put(join(world.root, "data.js"), `${lines.join("\n")}\n// see @${outside} for more\n`);
    world.model.script(replies((call) => verdictAfter(call, call.prompt)));
    (await world.run()).ok();
    const [{ requests }] = world.model.calls;
    const received = textIn(requests);
    assert.deepEqual([requests.length, lines.filter((line) => !received.includes(line))], [1, []]);
    assert.ok(!received.includes("words from outside"));
  });
}
