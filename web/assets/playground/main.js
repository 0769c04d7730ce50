/** @import { Fetcher, FetcherParams } from "@graphiql/toolkit" */
import { authorization, httpUrl, newIdempotencyKey, socketUrl, token } from "../connection.js";
import { tabs } from "./tabs.js";

/** In localStorage, so that a second window can grab the packet that the first one watches. */
const lastPacketKey = "hongbao.playground.packetId";
const demoUrl = `demo${location.hash}`;

/**
 * Fills in the variables that the prepared tabs leave open. What the user has set wins.
 * @param {FetcherParams} params
 * @returns {FetcherParams}
 */
function withDefaultVariables(params) {
  const defaults = Object.entries({
    idempotencyKey: newIdempotencyKey(),
    packetId: localStorage.getItem(lastPacketKey),
  }).filter(([name, value]) => value && params.query.includes(`$${name}`));
  return { ...params, variables: { ...Object.fromEntries(defaults), ...params.variables } };
}

/**
 * For a moment after an edit or a change of tab, GraphiQL still describes the text before it, and
 * would name the wrong operation or send a subscription as a query.
 * @param {FetcherParams} params
 */
function describe({ query, operationName }) {
  const { getOperationAST, parse } = GraphiQL.GraphQL;
  try {
    const documentAST = parse(query);
    const operation = getOperationAST(documentAST, operationName) ?? getOperationAST(documentAST);
    return { documentAST, operationName: operation?.name?.value };
  } catch {
    return {}; // the server words the syntax error
  }
}

/**
 * @param {RequestInfo | URL} url
 * @param {RequestInit} [init]
 */
async function fetchAndRememberPacket(url, init) {
  const response = await fetch(url, init);
  /** @type {{ data?: { sendPacket?: { id?: string } } } | null} */
  const result = await response
    .clone()
    .json()
    .catch(() => null);
  const packetId = result?.data?.sendPacket?.id;
  if (packetId) localStorage.setItem(lastPacketKey, packetId);
  return response;
}

function renderPlayground() {
  const send = GraphiQL.createFetcher({
    url: httpUrl,
    subscriptionUrl: socketUrl,
    headers: authorization,
    wsConnectionParams: authorization,
    fetch: fetchAndRememberPacket,
    enableIncrementalDelivery: false,
  });
  /** @type {Fetcher} */
  const fetcher = (params, options) => {
    const { documentAST, operationName } = describe(params);
    return send(withDefaultVariables({ ...params, operationName }), { ...options, documentAST });
  };
  const demoLink = React.createElement("a", { href: demoUrl }, "Sample app");
  ReactDOM.createRoot(element("graphiql")).render(
    React.createElement(
      GraphiQL,
      // With localStorage, tabs left by any other GraphiQL on this port would replace the prepared ones.
      { fetcher, defaultTabs: tabs.map((query) => ({ query })), storage: sessionStorage },
      React.createElement(GraphiQL.Logo, null, demoLink),
    ),
  );
}

/** @param {string} id */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

element("no-token").hidden = token !== "";
if ("GraphiQL" in globalThis) {
  renderPlayground();
} else {
  element("demo-link").setAttribute("href", demoUrl);
  element("no-cdn").hidden = false;
}
