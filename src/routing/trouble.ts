/** A failed request, in oah's own words: a server's may quote the key that it was sent. */
export function troubleOf(status: number): string {
  const known: Record<number, string> = {
    401: "unauthorized",
    402: "no credit",
    403: "forbidden",
    404: "not found",
    429: "rate-limited",
    529: "overloaded",
  };
  return `${known[status] ?? (status >= 500 ? "server error" : "rejected")} ${status}`;
}

export const isHtml = (text: string): boolean => /^\s*</.test(text);
