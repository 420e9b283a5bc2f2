// The other end-to-end tests need a POSIX system. These use only git and the oah under test, so they run on Windows too.
import assert from "node:assert/strict";
import { delimiter, dirname, join, resolve } from "node:path";

const isWindows = Deno.build.os === "windows";
const OAH = resolve(
  Deno.env.get("OAH_BIN") ?? join(import.meta.dirname, `../../dist/bin/oah${isWindows ? ".cmd" : ""}`),
);
const SYSTEM = ["SystemRoot", "ComSpec", "PATHEXT"];

Deno.test("the demo lands; then a task goes on in the background, is cancelled, resumed and landed", async () => {
  const home = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "oah 시험 " }));
  const temporary = join(home, "tmp");
  Deno.mkdirSync(temporary);
  const env = {
    ...Object.fromEntries(SYSTEM.map((name) => [name, Deno.env.get(name) ?? ""])),
    ...Object.fromEntries(["HOME", "USERPROFILE", "LOCALAPPDATA"].map((name) => [name, home])),
    ...Object.fromEntries(["TMPDIR", "TEMP", "TMP"].map((name) => [name, temporary])),
    PATH: dirname(OAH) + delimiter + Deno.env.get("PATH"),
    DENO_DIR: join(import.meta.dirname, "../../.cache/deno"),
    OAH_NO_FETCH: "1",
  };
  let cwd = home;
  const start = async (program, ...args) => {
    const { code, stdout, stderr } = await new Deno.Command(program, { args, cwd, env, clearEnv: true })
      .output();
    const [out, error] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
    assert.equal(code, 0, `${args.join(" ")}\n${out}${error}`);
    return out;
  };
  const oah = async (...args) => JSON.parse(await start(OAH, ...args, "--json"));
  try {
    const demo = await oah("demo", "--keep");
    assert.equal(demo.code, "OAH_LAND_LANDED_WITH_CI_EXCEPTION");

    cwd = join(home, "내 프로젝트");
    Deno.mkdirSync(join(cwd, ".oah"), { recursive: true });
    const [hold, engine] = [join(temporary, "hold"), join(home, "engine.js")];
    Deno.writeTextFileSync(hold, "");
    Deno.writeTextFileSync(engine, `(${play})(${JSON.stringify(hold)})`);
    const stages = ["plan", "initial", "review", "correction"].map((stage) => `${stage} = "js"`).join("\r\n");
    const command = JSON.stringify([Deno.execPath(), "run", "-A", "--no-config", engine]);
    Deno.writeTextFileSync(
      join(cwd, ".oah/config.toml"),
      `[stages]\r\n${stages}\r\n[engines.js]\r\ncommand = ${command}\r\n`,
    );
    Deno.writeTextFileSync(
      join(home, ".gitconfig"),
      "[user]\nname = Tester\nemail = tester@example.invalid\n",
    );
    for (const args of [["init", "-b", "main"], ["add", "."], ["commit", "-m", "Start"]]) {
      await start("git", ...args);
    }

    await oah("run", "write a note", "--task", "t", "--yes", "--background");
    const isHeld = () => Deno.readTextFileSync(hold) !== "";
    for (let tries = 0; !isHeld() && tries < 1200; tries++) await new Promise((done) => setTimeout(done, 50));
    assert.equal((await oah("cancel")).cancelled, true);
    const beats = Deno.readTextFileSync(hold);
    await new Promise((done) => setTimeout(done, 200));
    assert.deepEqual([beats !== "", Deno.readTextFileSync(hold)], [true, beats], "the worker was ended");

    Deno.removeSync(hold);
    const { code, head } = await oah("resume");
    assert.equal(code, "OAH_READY");
    await oah("land", "--confirm", head);
    assert.equal(await start("git", "show", "main:note.txt"), "안녕\n");
  } finally {
    Deno.removeSync(home, { recursive: true });
  }
});

/** A scripted engine, run as a program of its own. While `hold` exists, its build never ends. */
async function play(hold) {
  await new Response(Deno.stdin.readable).text();
  const stage = Deno.env.get("OAH_STAGE");
  if (stage === "plan") {
    const gates = [{
      title: "It is there",
      check: "oah check exists note.txt",
      expect: null,
      covers: ["AC1"],
    }];
    const intent = {
      title: "Write a note",
      problem: "No note.",
      outcome: "A note.",
      conditions: ["It exists"],
    };
    return console.log(
      JSON.stringify({ ...intent, constraints: [], non_goals: [], scope: ["note.txt"], gates }),
    );
  }
  if (stage === "review") {
    const [, token] = /oah-token: (\S+)\s*$/.exec(Deno.readTextFileSync(Deno.env.get("OAH_DIFF")));
    return console.log(JSON.stringify({ token, summary: "Read it.", confidence: 0.9, findings: [] }));
  }
  Deno.writeTextFileSync("note.txt", "안녕\n");
  while (await Deno.writeTextFile(hold, ".", { append: true, create: false }).then(() => true, () => false)) {
    await new Promise((done) => setTimeout(done, 20));
  }
}
