// How both pages reach the server.

/** The token travels in the fragment, which browsers send to no server. */
export const token = new URLSearchParams(location.hash.slice(1)).get("token")?.trim() ?? "";

/** @type {Record<string, string>} */
export const authorization = token ? { Authorization: `Bearer ${token}` } : {};

export const httpUrl = new URL("query", location.href).href;
export const socketUrl = httpUrl.replace(/^http/, "ws");

/** `crypto.randomUUID` is missing over plain HTTP, as when a phone visits a laptop. */
export function newIdempotencyKey() {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (word) => word.toString(36)).join("-");
}

// Pasting a link with another token changes only the fragment, which does not reload the page.
addEventListener("hashchange", () => location.reload());
