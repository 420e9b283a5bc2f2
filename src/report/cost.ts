import { type Content, tag } from "../html/markup.ts";
import { figure, percent, remark, section } from "../html/parts.ts";
import { STAGES } from "../platform/config.ts";
import { capped, count, describeSpend, duration, unique } from "../platform/text.ts";
import type { Report } from "./gather.ts";
import { LANES, type TimelineSpan, timeOf } from "./spans.ts";

export const callsIn = (spans: TimelineSpan[]): TimelineSpan[] => spans.filter(({ call }) => call);

/** A call that has not returned has no price yet, which is not a price of zero either. */
export function spendOf(calls: TimelineSpan[]) {
  const prices = calls.flatMap(({ call }) => call?.end?.usd ?? []);
  const usd = prices.reduce((sum, price) => sum + price, 0);
  const estimated = calls.some(({ call }) => call?.end?.isEstimate);
  return { calls: calls.length, usd, unpriced: calls.length - prices.length, estimated };
}

export const costOf = (calls: TimelineSpan[]): string => describeSpend(spendOf(calls));

export function tokensOf(calls: TimelineSpan[], side: "input" | "output"): { sum: number; text: string } {
  const known = calls.flatMap(({ call }) => call?.end?.tokens?.[side] ?? []);
  const sum = known.reduce((total, tokens) => total + tokens, 0);
  const text = known.length === 0
    ? "unknown"
    : `${known.length < calls.length ? "at least " : ""}${figure(sum)}`;
  return { sum, text };
}

function row(name: Content, engine: Content, calls: TimelineSpan[], share: Content = null): Content {
  const numbers = [
    String(calls.length),
    duration(timeOf(calls)),
    tokensOf(calls, "input").text,
    tokensOf(calls, "output").text,
  ];
  return tag`<tr><td>${name}<td>${engine}${
    numbers.map((text) => tag`<td class="n">${text}`)
  }<td class="share">${share}<td class="cost">${costOf(calls)}\n`;
}

function engineOf(calls: TimelineSpan[]): Content {
  const models = capped(unique(calls.flatMap(({ call }) => call?.end?.model ?? [])), 3);
  return tag`${calls[0]?.call?.engine} <span class="dim">${models.join(", ")}</span>`;
}

export function costSection({ spans }: Report): Content {
  const calls = callsIn(spans);
  if (calls.length === 0) return section("cost", "Cost and tokens", null, remark("No engine was called."));
  const byEngine = (some: TimelineSpan[]) => [...Map.groupBy(some, ({ call }) => call!.engine).values()];
  const tokens = (some: TimelineSpan[]) => tokensOf(some, "input").sum + tokensOf(some, "output").sum;
  const groups = STAGES.flatMap((stage) => byEngine(calls.filter(({ lane }) => lane === stage)));
  const most = Math.max(...groups.map(tokens));
  const stages = groups.map((some) => {
    const { lane } = some[0]!;
    const share = tag`<svg class="${lane}"><rect width="${
      percent(tokens(some), most)
    }%" height="8" rx="2"/></svg>`;
    return row(tag`<i class="dot ${lane}"></i>${LANES[lane]}`, engineOf(some), some, share);
  });
  const engines = byEngine(calls).map((some) => row("All stages", some[0]?.call?.engine, some));
  const table =
    tag`<div class="scroll"><table class="costs"><thead><tr><th>Stage<th>Engine<th class="n">Calls<th class="n">Time<th class="n">Tokens in<th class="n">Tokens out<th class="share"><th class="cost">Cost<tbody>${stages}<tbody class="sums">${
      engines.length > 1 && engines
    }<tfoot>${row("Total", null, calls)}</table></div>`;
  return section(
    "cost",
    "Cost and tokens",
    `${count(calls.length, "call")}, ${
      spendOf(calls).estimated
        ? "with costs estimated from tokens where it says about"
        : "as the engines report them"
    }`,
    table,
  );
}
