/** @import { GraphQLError } from "../../demo.js" */
import { authorization, httpUrl } from "../connection.js";
import { sleep } from "./async.js";

const maxAttempts = 4;
const retryDelayMs = 400;
const timeoutMs = 15_000;

export class ApiError extends Error {
  /** @param {GraphQLError} error */
  constructor({ message, extensions }) {
    super(message);
    this.code = extensions?.code ?? "INTERNAL";
  }
}

/**
 * Runs a query or mutation. Every mutation of the API is safe to repeat, so an unknown outcome is
 * settled by sending the same request again.
 * @template Data
 * @param {string} query
 * @param {Record<string, unknown>} variables
 * @returns {Promise<Data>}
 */
export async function request(query, variables) {
  const body = JSON.stringify({ query, variables });
  for (let attempt = 1; ; attempt++) {
    const { data, errors } = await post(body);
    if (!errors?.[0]) return /** @type {Data} */ (data);
    const error = new ApiError(errors[0]);
    if (error.code !== "UNAVAILABLE" || attempt === maxAttempts) throw error;
    await sleep(retryDelayMs * attempt);
  }
}

/**
 * @param {string} body
 * @returns {Promise<{ data?: unknown, errors?: GraphQLError[] }>}
 */
async function post(body) {
  try {
    const response = await fetch(httpUrl, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...authorization },
      body,
      signal: AbortSignal.timeout(timeoutMs),
    });
    return await response.json();
  } catch (error) {
    return { errors: [{ message: String(error), extensions: { code: "UNAVAILABLE" } }] };
  }
}
