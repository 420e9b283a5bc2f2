import assert from "node:assert/strict";
import { fetchScores } from "../../src/routing/epoch.ts";
import { ladderOf } from "../../src/routing/ladder.ts";
import { LISTINGS } from "../../src/routing/listings.ts";
import { readScoreFiles } from "../../src/routing/score_files.ts";
import { currentScores } from "../../src/routing/scores.ts";
import { codexListing, indexCsv, loopback, SCORES } from "../support/catalogues.ts";
import { AS_SAVED, damaged, forAll, refusalOf, refuses, scratch } from "../support/unit.ts";

const read = (...texts) => readScoreFiles(texts.map((text, n) => ({ name: `f${n}`, text })));
const rowsOf = ({ tables }) =>
  tables.map(({ source, rows }) => [source, rows.map(({ name, score }) => `${name}=${score}`)]);
const IDS = 'model,model_version,Model,source\nx,gpt-9-flame_high,Project Phoenix,"two\nlines"\nx,,No Id,\n';
const fires = LISTINGS.get("codex").read(codexListing());

const aaRow = (name, coding, price = 1) => ({
  name,
  pricing: { price_1m_input_tokens: price, price_1m_output_tokens: price },
  evaluations: { artificial_analysis_coding_index: coding, artificial_analysis_intelligence_index: null },
});
const aaPage = (page, ...data) => JSON.stringify({ pagination: { page, total_pages: 2 }, data }, null, 1);
const PAGES = [
  aaPage(1, aaRow("GPT-9 Ember (low)", 10), aaRow("GPT-9 Ember (high)", 30), aaRow('A "}{" B', null)),
  aaPage(2, aaRow("GPT-9 Blaze", 60, 4)),
];

Deno.test("Epoch's files are read by header, however they were saved, and ids map to names", () => {
  const clean = rowsOf(read(indexCsv()));
  assert.equal(clean[0][1].length, Object.keys(SCORES).length);
  for (const save of [...Object.values(AS_SAVED), (text) => `\ufeff${text}`]) {
    assert.deepEqual(rowsOf(read(save(indexCsv()))), clean);
  }
  assert.deepEqual(rowsOf(read("eci,Model\n1,A 1\n,B 1\n3,A 1\nn/a,C 1\n")), [["eci", ["A 1=3"]]]);
  const swe = {
    name: "swe_bench_verified.csv",
    text: "Model version,mean_score\na-1_low,0.5\na-1_max,0.7\n",
  };
  assert.deepEqual(rowsOf(readScoreFiles([swe])), [["swe-bench", ["a-1_max=0.7"]]]);
  const flame = ladderOf(fires, read(IDS, indexCsv({ ...SCORES, "Project Phoenix": 141 }))).rate(
    "gpt-9-flame",
  );
  assert.deepEqual([flame.score, flame.inherits], [141, null]);
});

Deno.test("Artificial Analysis's pages come as files or in a row, and the source that covers most is used", () => {
  const expected = [["aa-coding", ["GPT-9 Ember (high)=30", "GPT-9 Blaze=60"]]];
  for (const texts of [PAGES, [PAGES.join("")], [PAGES.join("\n")], [`[${PAGES}]`]]) {
    assert.deepEqual(rowsOf(read(...texts)), expected);
  }
  const ladder = (...texts) => ladderOf(fires, { names: {}, ...read(indexCsv(), ...texts) });
  assert.equal(ladder(...PAGES).table.source, "eci");
  assert.equal(ladder(...PAGES).rate("blaze").price, 4);
  assert.equal(ladder(...PAGES, aaPage(2, aaRow("GPT-8 Flame", 40))).table.source, "aa-coding");
});

Deno.test("a file that is not whole scores is refused with a named reason", async () => {
  const cases = [
    [indexCsv().replace("eci", "index"), /f0:1: changed columns.*found Model, Display name, index/],
    ["<!DOCTYPE html><title>502</title>", /HTML page/],
    [indexCsv().slice(0, -20), /f0:9: cut file/],
    [indexCsv().slice(0, -12), /f0:9: cut file/],
    [indexCsv().replace(",100,", ",100,,"), /f0:2: damaged row/],
    ["Model,eci\n", /no row has a score/],
    ["Model version,mean_score\na,0.5\n", /only swe_bench_verified/],
    [" \n", /empty/],
    ["PK\x03\x04\0", /zip/],
    [PAGES[0], /1 of its 2 pages/],
    [PAGES[0].slice(0, -30), /cut file/],
    ['{"error":"Invalid key planted-123"}', /^f0: this is an error reply[^\d]*$/],
    ['{"data":[{"title":"x"}]}', /changed columns; data.0.name/],
  ];
  for (const [text, reason] of cases) await refuses(() => read(text), "OAH_SCORES_INVALID", reason);
  for (const text of [indexCsv(), PAGES.join("")]) {
    await forAll(100, damaged(text, ['"', ",", "{", "]", "null"]), (broken) => refusalOf(() => read(broken)));
  }
});

const serves = (index) => ({ path }) => new Response(path === "/data/eci_scores.csv" ? index : IDS);

Deno.test("a fetch says nothing of project or user, happens when due, and never loses the last scores", async () => {
  using home = scratch();
  await using epoch = loopback(serves(indexCsv()));
  const signal = new AbortController().signal;
  const context = {
    env: { HOME: home.path, USER: "ada" },
    platform: "linux",
    signal,
    services: { epoch: epoch.url },
  };
  const look = (changes, where = context) =>
    currentScores(where, { ttlHours: 24, look: "due", mayFetch: true, ...changes });

  for (
    const none of [
      look({ mayFetch: false, look: "anew" }),
      look({ look: "kept" }),
      look({}, { ...context, services: undefined }),
    ]
  ) {
    assert.deepEqual((await none).tables, []);
  }
  assert.equal(epoch.requests.length, 0);
  const fetched = await look();
  assert.deepEqual([rowsOf(fetched), fetched.names], [rowsOf(read(indexCsv())), read(IDS).names]);
  assert.deepEqual(
    epoch.requests.map((
      { method, path, body, headers },
    ) => [method, path, body, Object.keys(headers).sort().join()]).sort(),
    ["eci_benchmarks", "eci_scores"].map((
      name,
    ) => ["GET", `/data/${name}.csv`, "", "accept,accept-encoding,accept-language,host,user-agent"]),
  );
  assert.match(epoch.requests[0].headers["user-agent"], /^Deno\/[\d.]+$/);
  await look();
  assert.equal(epoch.requests.length, 2);

  const status = (code) => () => new Response("<html>planted</html>", { status: code });
  const failures = [
    [serves(indexCsv().replace("eci", "score")), /changed columns/],
    [serves(IDS), /changed columns/],
    [status(200), /HTML page/],
    [serves(indexCsv().slice(0, -12)), /cut file/],
    [serves(indexCsv({ "A 1": 1 })), /cut file; it has 1 models/],
    [serves("x".repeat(17 << 20)), /16 MiB/],
    [status(401), /unauthorized 401/],
    [status(429), /rate-limited 429/],
    [status(529), /overloaded 529/],
  ];
  for (const [answer, reason] of failures) {
    epoch.answer = answer;
    const result = await look({ look: "anew" });
    assert.match(result.failure, reason);
    assert.deepEqual(rowsOf(result), rowsOf(fetched));
  }
  epoch.requests.length = 0;
  const expired = { ttlHours: 1e-9 };
  assert.deepEqual(
    [rowsOf(await look(expired)), epoch.requests.length],
    [rowsOf(fetched), 0],
    "a failure pauses it",
  );
  epoch.answer = serves(indexCsv({ ...SCORES, "A 1": 1 }));
  await look({ look: "anew" });
  epoch.answer = serves(indexCsv());
  await new Promise((resolve) => setTimeout(resolve, 2));
  assert.deepEqual(rowsOf(await look(expired)), rowsOf(fetched), "expiry fetches again");

  epoch.answer = () => null;
  assert.match((await fetchScores(epoch.url, signal, 0, 30)).failure, /timeout/);
});

Deno.test("what a spreadsheet or a paste adds to scores is no model", () => {
  const csv = "Model,eci\nA 1,1\nMiniMax,2\nQwen Max,3\nSum 2,4\n";
  const expected = [["eci", ["A 1=1", "MiniMax=2", "Qwen Max=3", "Sum 2=4"]]];
  const labels =
    "Total|TOTAL:|Grand Total|Sub-total|OpenAI Total|Average (all models)|**Mean**|Max|Std. dev.|합계";
  const rows = [...labels.split("|").map((label) => `${label},10`), "Total,=SUM(B2:B5)", ",10", "Model,eci"];
  for (const row of rows) assert.deepEqual(rowsOf(read(`${csv}${row}\n`)), expected, row);
  for (const text of [`\`\`\`csv\r\n${csv}\`\`\`\r\n`, csv.replace("A 1", "\x1b[32mA 1\x1b[0m")]) {
    assert.deepEqual(rowsOf(read(text)), expected);
  }
  assert.deepEqual(rowsOf(read(`\`\`\`json\n[${PAGES}]\n\`\`\``)), rowsOf(read(...PAGES)));
  assert.throws(() => read(`// saved\n[${PAGES}]`), /this is not JSON/);
  const swe = { name: "swe_bench.csv", text: "Model Version,Mean Score\na-1,0.5\nAverage,0.5\n" };
  assert.deepEqual(rowsOf(readScoreFiles([swe])), [["swe-bench", ["a-1=0.5"]]]);
});
