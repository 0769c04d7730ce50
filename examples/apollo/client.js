// An Apollo Client for Hongbao. In a browser, leave out the "ws" import and webSocketImpl.
import { ApolloClient, ApolloLink, HttpLink, InMemoryCache } from "@apollo/client";
import { PersistedQueryLink } from "@apollo/client/link/persisted-queries";
import { GraphQLWsLink } from "@apollo/client/link/subscriptions";
import { createClient } from "graphql-ws";
import WebSocket from "ws";

/** @param {{ url: string, token: string, persistedQueries?: boolean }} options */
export function createHongbaoClient({ url, token, persistedQueries = false }) {
  const headers = { Authorization: `Bearer ${token}` };
  const http = new HttpLink({ uri: url, headers });
  const socket = createClient({
    url: url.replace(/^http/, "ws"),
    connectionParams: headers,
    webSocketImpl: WebSocket,
    shouldRetry: () => true, // also while a server is restarting
  });
  return new ApolloClient({
    cache: new InMemoryCache(),
    link: ApolloLink.split(
      ({ operationType }) => operationType === "subscription",
      new GraphQLWsLink(socket),
      persistedQueries ? new PersistedQueryLink({ sha256, useGETForHashedQueries: true }).concat(http) : http,
    ),
  });
}

/** @param {string} query */
async function sha256(query) {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(query));
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
