import { oah } from "../platform/advice.ts";
import { type Bounds, confine } from "../platform/confine.ts";
import type { Context } from "../platform/context.ts";
import { refuse } from "../platform/errors.ts";
import { count } from "../platform/text.ts";
import { load } from "./disk.ts";
import { type EditReply, reply } from "./reply.ts";
import { Snapshots } from "./snapshots.ts";
import { display } from "./view.ts";

export interface LinePage {
  /** The first line, from 1. */
  offset?: number;
  limit?: number;
  maxBytes?: number;
}

export function readFile(place: Bounds & Pick<Context, "env">, path: string, page: LinePage = {}): EditReply {
  const { offset = 1, limit = Infinity, maxBytes = Infinity } = page;
  if (![offset, limit].every((value) => value >= 1 && value === Math.floor(value))) {
    refuse("OAH_USAGE", "offset and limit are whole numbers from 1.", { next: oah`read --help` });
  }
  const confined = confine(place, path);
  const { file } = load(confined);
  if (offset > Math.max(file.count, 1)) {
    refuse("OAH_USAGE", `${file.name} has only ${count(file.count, "line")}.`, {
      next: "Read it with no offset.",
    });
  }
  const view = display(file, [{ from: offset - 1, to: file.count }], { lines: limit, bytes: maxBytes });
  const rev = new Snapshots(place.env, confined.real).save({ prints: file.prints, shown: view.shown });
  return reply(file, rev, view);
}
