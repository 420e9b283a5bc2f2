import { configFor, type Engine, engineFor } from "../engines/engine.ts";
import { checked } from "../platform/errors.ts";
import { among, unique } from "../platform/text.ts";
import type { StatedDifficulty } from "../routing/judge.ts";
import { modelsForCall } from "../routing/route.ts";
import { occasionOf } from "../task/call_context.ts";
import type { Round } from "../task/events.ts";
import type { Task } from "../task/task.ts";

/** Who takes a seat. Without a model, the call is routed as any review is. */
export interface Voice {
  engine: string;
  model?: string;
}

/**
 * Gives each seat another voice while there is one: every engine's usual model, then every engine's second, and so on.
 * The first reviewer's own voice is taken last. `offers` holds each engine's voices, the usual one first.
 */
export function fillSeats(offers: Voice[][], firstEngine: string, seats: number): Voice[] {
  const depth = Math.max(...offers.map((voices) => voices.length));
  const all = Array.from({ length: depth }, (_, rank) => offers.flatMap((voices) => voices[rank] ?? []))
    .flat();
  const own = all.find(({ engine }) => engine === firstEngine);
  // With a single voice left for it, an engine is still worth more than a third model of another.
  const isAlone = all.filter(({ engine }) => engine === firstEngine).length === 1;
  const rest = all.filter((voice) => voice !== own);
  const order = own ? rest.toSpliced(isAlone ? offers.length - 1 : rest.length, 0, own) : all;
  return Array.from({ length: seats }, (_, seat) => order[seat % order.length]!);
}

/** Only engines that the config names: an installed CLI is no leave to spend its owner's money. */
function candidates(task: Task): string[] {
  const { review, stages, engines } = configFor(task, "review");
  return unique(review.panel.length > 0 ? review.panel : [...Object.values(stages), ...Object.keys(engines)]);
}

export async function voicesFor(
  task: Task,
  first: Round,
  seats: number,
  asked: StatedDifficulty,
): Promise<Voice[]> {
  const config = configFor(task, "review");
  const callContext = await occasionOf(task, "review", { kind: "review" }, first.head);
  const voicesOf = async (engine: Engine): Promise<Voice[]> => {
    const others = await modelsForCall(task, config, engine, callContext, asked);
    return [{ engine: engine.name }, ...others.map((model) => ({ engine: engine.name, model }))];
  };
  const offers: Voice[][] = [];
  for (const name of candidates(task)) {
    const { value } = await checked(() => voicesOf(engineFor(task, "review", name)));
    // One that the user named keeps its seat, where its trouble is reported.
    if (value || config.review.panel.includes(name)) offers.push(value ?? [{ engine: name }]);
  }
  const isAuthor = among(first.authors.map((author) => author.toLowerCase()));
  const others = offers.filter(([voice]) => !isAuthor(voice!.engine.toLowerCase()));
  const fit = [others, offers].find((some) => some.length > 0) ?? [[{ engine: first.engine }]];
  return fillSeats(fit, first.engine, seats);
}
