import { resolve } from "pathe";
import { choicesFor, type EngineChoices } from "../../app/models.ts";
import { refuseWorker } from "../../loop/control.ts";
import { parseConfig, readConfig, TIERS } from "../../platform/config.ts";
import { checked, insist, refuse } from "../../platform/errors.ts";
import { stat } from "../../platform/files.ts";
import { openSession } from "../../platform/repository.ts";
import { count, unique } from "../../platform/text.ts";
import { leftOut } from "../../routing/choose.ts";
import type { Rated } from "../../routing/ladder.ts";
import { keepScores } from "../../routing/scores.ts";
import { creditFor } from "../../routing/sources.ts";
import { inColumns } from "../terminal/columns.ts";
import type { Handler, Terminal } from "../terminal/result.ts";

function engineLines({ engine, catalogue, ladder, tiers }: EngineChoices): string[] {
  const rows = TIERS.map((tier) => {
    const { value, problem } = tiers[tier];
    return value
      ? [tier, value.model ?? "default", value.effort ?? "-", value.reason]
      : [tier, "-", "-", problem.message];
  });
  const unscored = ladder.table
    ? ladder.models.filter(({ score, extra }) => score === null && !extra).map(({ id }) => id)
    : [];
  const about = catalogue
    ? [catalogue.version, count(catalogue.models.length, "model")].filter(Boolean).join(", ")
    : "a command engine";
  return [
    `${engine}: ${about}`,
    ...inColumns(rows, "  "),
    ...(unscored.length > 0 ? [`  No score: ${unscored.join(", ")}`] : []),
    ...leftOut(ladder).map((why) => `  Left out: ${why}`),
    "",
  ];
}

const modelData = ({ id, aliases, efforts, isDefault, score, inherits, level, price, extra }: Rated) => (
  { id, aliases, efforts, default: isDefault, score, inherits, level, price, left_out: extra ?? null }
);

function engineData({ engine, catalogue, ladder, tiers }: EngineChoices) {
  const choices = TIERS.map((tier) => {
    const { model = null, effort = null, modelFrom = null, reason } = tiers[tier].value ?? {};
    return [tier, { model, effort, model_from: modelFrom, reason: reason ?? tiers[tier].problem?.message }];
  });
  return {
    engine,
    version: catalogue?.version || null,
    source: ladder.table?.source ?? null,
    tiers: Object.fromEntries(choices),
    models: ladder.models.map(modelData),
  };
}

export const show: Handler<{ refresh?: boolean }> = async (terminal, { refresh }) => {
  const { value: session, problem } = await checked(() => openSession(terminal));
  if (problem?.code !== "OAH_NOT_A_REPO") insist(problem);
  const config = session ? readConfig(session.git) : parseConfig(null);
  const engines = await choicesFor(
    { ...terminal, cwd: session?.root ?? terminal.cwd },
    config,
    refresh ? "anew" : "due",
  );
  if (engines.length === 0) {
    refuse("OAH_ENGINE_MISSING", "No engine is installed, so there are no models to show.");
  }
  const notices = engines.flatMap((engine) => engine.notices);
  for (const notice of notices) terminal.report({ kind: "notice", ...notice });
  const credits = unique(engines.flatMap(({ ladder: { table } }) => table ? creditFor(table) : []));
  const { profile, fetch_scores: mayFetch } = config.models;
  const offSwitch = !mayFetch ? "fetch_scores = false" : !terminal.services && "OAH_NO_FETCH";
  return {
    data: { profile, engines: engines.map(engineData), credits, notices },
    lines: [
      ...engines.flatMap(engineLines),
      `Profile: ${profile}`,
      ...credits.map((credit) => `Scores: ${credit}`),
      ...(offSwitch ? [`Scores are not fetched: ${offSwitch}.`] : []),
    ],
    next: notices.some(({ code }) => code === "OAH_MODEL_NO_SCORES")
      ? `${offSwitch ? "" : "oah models --refresh, or: "}oah models import FILE`
      : undefined,
  };
};

async function open({ cwd }: Terminal, name: string): Promise<ReadableStream<Uint8Array<ArrayBuffer>>> {
  if (name === "-") {
    if (Deno.stdin.isTerminal()) refuse("OAH_USAGE", "- reads a pipe.", { next: "oah models import FILE" });
    return Deno.stdin.readable;
  }
  const path = resolve(cwd, name);
  const info = stat(path);
  if (!info || info.isDirectory) {
    refuse("OAH_FILE_UNREADABLE", `${name} ${info ? "is a folder" : "does not exist"}.`);
  }
  return (await Deno.open(path)).readable;
}

export const importScores: Handler<object> = async (terminal, _flags, names) => {
  refuseWorker(terminal);
  const { readScoreFiles, scoreFile } = await import("../../routing/score_files.ts");
  const files = [];
  for (const name of unique(names)) {
    files.push(await scoreFile(name === "-" ? "standard input" : name, await open(terminal, name)));
  }
  const { tables = [], names: ids } = readScoreFiles(files);
  keepScores(terminal, { tables, names: ids });
  return {
    data: {
      imported: tables.map(({ source, rows }) => ({ source, models: rows.length })),
      ids: ids !== undefined,
      credits: tables.map(creditFor),
    },
    lines: [
      ...tables.map((table) => `Imported ${count(table.rows.length, "model")} of the ${creditFor(table)}`),
      ...(ids ? ["Imported the API ids of Epoch AI's models."] : []),
    ],
    next: "oah models",
  };
};
