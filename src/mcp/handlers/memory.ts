import { describeLesson, listLessons } from "../../lessons/view.ts";
import { AGENT } from "../../task/record_state.ts";
import { openWiki } from "../../wiki/pages.ts";
import { describeSearch, searchWiki } from "../../wiki/search.ts";
import { addRemark, newPage, taskHere, type Words } from "../../wiki/write.ts";
import type { ToolHandler } from "../calls/tool.ts";

const MAX_LESSONS = 20;

export const search: ToolHandler<{ query: string; limit?: number }> = (call, { query, limit }) => (
  { lines: describeSearch(searchWiki(openWiki(call), query, limit)) }
);

export const note: ToolHandler<Words> = (call, page) => {
  const wiki = openWiki(call);
  const task = taskHere(wiki);
  if (!task) return { lines: [`Wrote ${newPage(wiki, page, null)}. It is not committed.`] };
  return { lines: [addRemark(wiki, task, page, AGENT)] };
};

export const lessons: ToolHandler<{ paths?: string[] }> = ({ store }, { paths }) => {
  const lines = listLessons(store, { paths, limit: MAX_LESSONS }).flatMap(describeLesson);
  return { lines: lines.length > 0 ? lines : ["There are no lessons."] };
};
