import assert from "node:assert/strict";
import { join } from "node:path";
import { editFile } from "../../src/hashline/edit.ts";
import { readFile } from "../../src/hashline/read.ts";
import { folderOf, fromNpm, once } from "../real/tools.ts";
import { editFor, inject, patched, seeded, SLIPS, staleEdit, writerIn } from "../support/hashline_trials.ts";
import { makeWorld, manualWorld, OAH, put, World } from "../support/world.ts";
import { changedFiles, HELD_OUT, TUNED_ON } from "./hunks.ts";
import { median, timeOnce } from "./measure.ts";
import { againstE, inside, verdict } from "./rows.ts";

const PEER = "18.1.5";
const BUN = "1.4.4";
const ROUNDS = 60;

const program = (length) =>
  Array.from({ length }, (_, n) => n % 7 === 6 ? "\n" : `  const value${n} = compute(${n}, "some text");\n`)
    .join("");
const share = (part, whole) => `${(100 * part / whole).toFixed(1)}%`;

/** The anchors of a reply's text, by the line's index. */
function anchorsIn(text) {
  const lines = text.split("\n");
  return (index) => lines[index].split("|")[0];
}

async function peerCommand() {
  await once(
    "bun",
    BUN,
    fromNpm(`@oven/bun-${Deno.build.os}-${Deno.build.arch.replace("x86_64", "x64")}`, BUN),
  );
  await once("oh-my-pi-hashline", PEER, fromNpm("@oh-my-pi/hashline", PEER));
  const makers = join(folderOf("bun", BUN), "node_modules/@oven");
  const script = join(folderOf("oh-my-pi-hashline", PEER), "bench.mjs");
  Deno.copyFileSync(join(import.meta.dirname, "hashline_peer.mjs"), script);
  return [join(makers, [...Deno.readDirSync(makers)][0].name, "bin/bun"), script];
}

/** Each round has new content, so each snapshot is really written. */
async function timeOwn(world, text, turn) {
  const writer = writerIn(world.repo, world.env.TMPDIR);
  const times = { read: [], edit: [] };
  for (let round = 0; round < ROUNDS; round++) {
    Deno.removeSync(world.write("big.txt", ""));
    world.write("big.txt", `${turn} ${round} ${text}`);
    const start = performance.now();
    const { data } = readFile(writer, "big.txt");
    times.read.push(performance.now() - start);
    const edits = [{ op: "replace", from: data.text.match(/^5000#../m)[0], lines: ["  changed();"] }];
    const sent = performance.now();
    const { refusal } = await editFile(writer, { path: "big.txt", rev: data.rev, edits: () => edits });
    times.edit.push(performance.now() - sent);
    assert.ok(!refusal && world.read("big.txt").includes("changed();"));
  }
  return { read: median(times.read), edit: median(times.edit) };
}

async function inProcess() {
  await using world = new World();
  const [bun, script] = await peerCommand();
  const text = program(10_000);
  const turns = [];
  for (let turn = 0; turn < 5; turn++) {
    const args = [script, world.write("peer.txt", text), String(ROUNDS)];
    const { stdout, stderr, success } = new Deno.Command(bun, { args, env: world.env, clearEnv: true })
      .outputSync();
    assert.ok(success, new TextDecoder().decode(stderr));
    turns.push({ peer: JSON.parse(new TextDecoder().decode(stdout)), own: await timeOwn(world, text, turn) });
  }
  for (const [work, times] of [["read", 1.1], ["edit", 0.6]]) {
    const [own, peer] = ["own", "peer"].map((who) => median(turns.map((turn) => turn[who][work])));
    const figures = `${own.toFixed(2)} ms ${(own / peer).toFixed(2).padStart(6)} x`;
    const target = `<= ${times} x oh-my-pi (${peer.toFixed(2)} ms)`;
    verdict(`hashline ${work} in process, 10,000 lines`, figures, target, own <= times * peer);
  }
}

/** Under a lease, an edit also pays for asking the store. */
async function commands() {
  const files = { "src/a.js": program(300) };
  await using plain = makeWorld({ files });
  await using leased = await manualWorld({ files });
  againstE("read, 300 lines", 1.6, ROUNDS, () => timeOnce([OAH, "read", "src/a.js"], inside(leased)));
  timeEdit("edit, 300 lines", plain);
  timeEdit("edit, 300 lines, under a lease", leased);
}

function timeEdit(name, world) {
  let round = 0;
  againstE(name, 1.6, ROUNDS, () => {
    const { data } = readFile(writerIn(world.repo, world.env.TMPDIR), "src/a.js");
    const edits = [{ op: "replace", from: anchorsIn(data.text)(150), lines: [`  changed(${round++});`] }];
    return timeWithInput([OAH, "edit", "src/a.js", "--rev", data.rev], world, JSON.stringify(edits));
  });
}

/** `exec` keeps this to the one shell that the launcher is anyway. */
function timeWithInput([launcher, ...args], world, input) {
  const path = put(join(world.root, "input.json"), input);
  return timeOnce(["/bin/sh", "-c", `exec <'${path}'; . "$0"`, launcher, ...args], inside(world));
}

/** Through the disk. Every fourth file is saved as on Windows, with a byte order mark and no last line break. */
async function replay(files, least) {
  await using world = new World();
  const writer = writerIn(world.repo, world.env.TMPDIR);
  const total = { hunks: 0, inexact: 0, warned: 0 };
  for (const [index, { name, before, after, hunks, textOf: asPublished }] of files.entries()) {
    // An empty last line is no line without its break.
    const last = before.at(-1) === "" || after.at(-1) === "" ? "\r\n" : "";
    const textOf = index % 4 ? asPublished : (lines) => `\ufeff${lines.join("\r\n")}${last}`;
    const play = async (batch, expected) => {
      world.write(name, textOf(before));
      const { data } = readFile(writer, name);
      const anchor = anchorsIn(data.text);
      const edits = () => batch.map((hunk) => editFor(hunk, anchor));
      const result = await editFile(writer, { path: name, rev: data.rev, edits });
      const written = Deno.readFileSync(join(world.repo, name));
      if (written.toHex() !== new TextEncoder().encode(textOf(expected)).toHex()) total.inexact++;
      return result.data?.notices.some(({ code }) => code === "OAH_SLIP_SUSPECTED");
    };
    for (const hunk of hunks) total.warned += Number(await play([hunk], patched(hunk)));
    total.hunks += hunks.length;
    await play(hunks, after);
  }
  const { hunks, inexact, warned } = total;
  const name = `${hunks} real hunks, alone and as ${files.length} batches`;
  verdict(
    name,
    `${inexact} inexact`,
    `0 (${share(warned, hunks)} drew a warning)`,
    inexact === 0 && hunks >= least,
  );
}

function slips(files) {
  for (const slip of Object.keys(SLIPS)) {
    const outcomes = inject(slip, files.flatMap(({ hunks }) => hunks), seeded(7));
    const [repaired, flagged, missed, wrong] = Object.values(outcomes).map(({ length }) => length);
    const all = repaired + flagged + missed + wrong;
    const figures = `${share(repaired + flagged, all)}, ${wrong} wrong`;
    const target = `>= 99%, 0 (${share(repaired, all)} repaired)`;
    verdict(`${slip} caught, of ${all}`, figures, target, repaired + flagged >= 0.99 * all && wrong === 0);
  }
}

function stale(files) {
  const pick = seeded(20_260_101);
  const total = { accepted: 0, twin: 0, wrong: 0, refused: 0, refusedIntact: 0, foolsTags: 0 };
  for (let trial = 0; trial < 100_000; trial++) {
    const { before } = files[pick(files.length)];
    const middle = pick(before.length);
    const { outcome, foolsTags } = staleEdit(before.slice(Math.max(middle - 60, 0), middle + 60), pick);
    total[outcome]++;
    total.foolsTags += Number(foolsTags);
  }
  const { accepted, twin, wrong, refused, refusedIntact, foolsTags } = total;
  verdict(
    "100,000 stale edits",
    `${wrong} wrong`,
    `0 (tags alone: ${foolsTags})`,
    wrong === 0 && foolsTags > 0,
  );
  console.log(
    `  ${accepted} made in the right place, ${twin} on a twin that no reader could tell apart; ` +
      `refused: ${refused} changed, ${refusedIntact} in doubt`,
  );
}

export const BENCHES = {
  "hashline read edit": commands,
  "hashline peer": inProcess,
  "hashline replay": async () => replay(await changedFiles(TUNED_ON), 10_000),
  "hashline slips": async () => slips(await changedFiles(TUNED_ON)),
  "hashline stale": async () => stale(await changedFiles(TUNED_ON)),
  "hashline held-out": async () => {
    const files = await changedFiles(HELD_OUT);
    console.log("On packages that were held out:");
    await replay(files, 1000);
    slips(files);
    stale(files);
  },
};
