// What all parts of the GitHub stand-in share: its names, and the forms of errors and pages.

/** gh speaks plain HTTP to this host alone, and sends it through `HTTP_PROXY`. */
export const HOST = "github.localhost";
export const OWNER = "acme";
export const REPOSITORY = `${OWNER}/hi`;
/** Whom the token belongs to. */
export const VIEWER = "tester";
/** Smaller than was asked for, so that a few results already take several pages. */
const PAGE_SIZE = 2;

export const failure = (status, message, more = {}, headers = {}) =>
  Response.json({ message, ...more, status: String(status) }, { status, headers });

/** The page of a REST listing that `call` asks for. */
export function paged(call, all, wrap = (some) => some) {
  const page = Number(call.query.page ?? 1);
  const next = new URL(call.url);
  next.searchParams.set("page", page + 1);
  return Response.json(wrap(all.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)), {
    headers: all.length > page * PAGE_SIZE ? { link: `<${next}>; rel="next"` } : {},
  });
}

/** The page of a GraphQL connection that follows the cursor `after`. */
export function connection(all, after) {
  const start = Number(after ?? 0);
  const end = start + PAGE_SIZE;
  return {
    pageInfo: { hasNextPage: all.length > end, endCursor: String(end) },
    totalCount: all.length,
    nodes: all.slice(start, end),
  };
}
