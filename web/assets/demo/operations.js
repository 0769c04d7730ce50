// Every GraphQL document that the app sends. web/demo.d.ts describes the answers.

const packetFields = `
  id version senderId kind greeting currency totalAmount count minAmount maxAmount
  state remainingCount grabbedAmount refundedAmount needsPassphrase exclusive createdAt
  fairness { version commitment seed }`;

const shareFields = "userId seat amount";

const viewedPacketFields = `
  ${packetFields}
  myRecord(userId: $userId) { ${shareFields} }
  myStatus(userId: $userId)
  bestLuck { ${shareFields} }
  firstWinners: records(first: 3) { nodes { userId } }`;

export const chat = `
  query Chat($userId: ID!, $groupId: ID!, $currency: String!, $first: Int!, $extraIds: [ID!]!) {
    wallet(userId: $userId, currency: $currency) { balance }
    packets(filter: { groupId: $groupId, currency: $currency }, first: $first) { nodes { ${viewedPacketFields} } }
    extra: nodes(ids: $extraIds) { ... on Packet { ${viewedPacketFields} } }
  }`;

export const shares = `
  query Shares($id: ID!, $after: String) {
    packet(id: $id) {
      records(first: 1000, after: $after) { nodes { ${shareFields} } pageInfo { hasNextPage endCursor } }
    }
  }`;

export const myPackets = `
  query MyPackets($userId: ID!, $currency: String!, $period: Period!) {
    summary(userId: $userId, currency: $currency, period: $period) {
      sentCount sentAmount refundedAmount grabbedCount grabbedAmount bestLuckCount
    }
    records(userId: $userId, currency: $currency, period: $period, first: 20) {
      nodes { amount grabbedAt packet { id senderId greeting } }
    }
    packets(filter: { senderId: $userId, currency: $currency, period: $period }, first: 20) {
      nodes { ${packetFields} }
    }
  }`;

export const deposit = "mutation Deposit($input: TransferInput!) { deposit(input: $input) { id } }";

export const send = "mutation Send($input: SendPacketInput!) { sendPacket(input: $input) { id } }";

export const grab = "mutation Grab($input: GrabPacketInput!) { grabPacket(input: $input) { status } }";

export const grabMany = "mutation GrabMany($inputs: [GrabPacketInput!]!) { grabPackets(inputs: $inputs) { status } }";

export const packetSent = "subscription Sent($groupId: ID!) { packetSent(groupId: $groupId) { id } }";

export const packetUpdated = `subscription Updated($id: ID!) { packetUpdated(id: $id) { ${packetFields} } }`;
