// Sends a packet, watches users grab it, and pages through the records.
//
//   npm ci
//   HONGBAO_TOKEN=$(go run . token --service example) node examples/apollo/main.js [--persisted-queries]
//
// A service token lets one script play every user. A frontend holds a user token instead, leaves out
// senderId and userId, and leaves deposits to its backend.
/** @import { TypedDocumentNode } from "@apollo/client" */
import { gql } from "@apollo/client";
import { createHongbaoClient } from "./client.js";

const client = createHongbaoClient({
  url: process.env.HONGBAO_URL ?? "http://127.0.0.1:8080/query",
  token: process.env.HONGBAO_TOKEN ?? "",
  persistedQueries: process.argv.includes("--persisted-queries"),
});

const DEPOSIT = gql`
  mutation Deposit($input: TransferInput!) {
    deposit(input: $input) {
      id
    }
  }
`;
/** @type {TypedDocumentNode<{ sendPacket: { id: string } }>} */
const SEND = gql`
  mutation Send($input: SendPacketInput!) {
    sendPacket(input: $input) {
      id
    }
  }
`;
/** @type {TypedDocumentNode<{ grabPacket: { status: string } }>} */
const GRAB = gql`
  mutation Grab($input: GrabPacketInput!) {
    grabPacket(input: $input) {
      status
    }
  }
`;
/** @type {TypedDocumentNode<{ packetUpdated: { state: string, remainingCount: number } }>} */
const WATCH = gql`
  subscription Watch($id: ID!) {
    packetUpdated(id: $id) {
      id
      state
      remainingCount
    }
  }
`;
/**
 * @typedef {{ hasNextPage: boolean, endCursor: string | null }} PageInfo
 * @type {TypedDocumentNode<{ packet: { records: { nodes: { userId: string, amount: number }[], pageInfo: PageInfo } } }>}
 */
const RECORDS = gql`
  query Records($id: ID!, $after: String) {
    packet(id: $id) {
      id
      records(first: 2, after: $after) {
        nodes {
          id
          userId
          amount
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  }
`;

// Amounts are in the smallest unit: 8888 is 88.88. To retry a mutation, repeat it with the same key.
const payment = { currency: "DEMO", idempotencyKey: crypto.randomUUID() };
await client.mutate({ mutation: DEPOSIT, variables: { input: { ...payment, userId: "sample-alice", amount: 8888 } } });
const sent = await client.mutate({
  mutation: SEND,
  variables: { input: { ...payment, senderId: "sample-alice", totalAmount: 8888, count: 3 } },
});
const id = sent.data?.sendPacket.id;

// The stream starts with the packet as it is, and ends by itself once the packet has closed.
const watching = client.subscribe({ query: WATCH, variables: { id } }).forEach(({ data, error }) => {
  if (error) throw error;
  console.log(`live: ${data?.packetUpdated.state}, ${data?.packetUpdated.remainingCount} left`);
});

// Coming too late is a status, not an error.
for (const userId of ["sample-bob", "sample-carol", "sample-dave", "sample-erin"]) {
  const { data } = await client.mutate({ mutation: GRAB, variables: { input: { packetId: id, userId } } });
  console.log(`${userId}: ${data?.grabPacket.status}`);
}
await watching;

/** @type {PageInfo | undefined} */
let page;
do {
  const { data } = await client.query({ query: RECORDS, variables: { id, after: page?.endCursor } });
  for (const { userId, amount } of data?.packet.records.nodes ?? []) console.log(`${userId} got ${amount}`);
  page = data?.packet.records.pageInfo;
} while (page?.hasNextPage);
