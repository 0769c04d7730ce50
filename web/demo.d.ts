// The answers to the sample app's operations, as assets/demo/operations.js selects them.

export type PacketState = "SCHEDULED" | "OPEN" | "SOLD_OUT" | "EXPIRED" | "CANCELLED";

export type GrabStatus =
  | "GRABBED"
  | "ALREADY_GRABBED"
  | "SOLD_OUT"
  | "EXPIRED"
  | "CANCELLED"
  | "NOT_OPEN_YET"
  | "NOT_A_RECIPIENT"
  | "WRONG_PASSPHRASE";

export interface Share {
  userId: string;
  seat: number;
  amount: number;
}

/** What everyone in the chat sees of a packet. */
export interface Packet {
  id: string;
  version: number;
  senderId: string;
  kind: "LUCKY" | "EQUAL";
  greeting: string;
  currency: string;
  totalAmount: number;
  count: number;
  minAmount: number;
  maxAmount: number;
  state: PacketState;
  remainingCount: number;
  grabbedAmount: number;
  refundedAmount: number;
  needsPassphrase: boolean;
  exclusive: boolean;
  createdAt: string;
  fairness: { version: number; commitment: string; seed: string | null };
}

/** A packet as one user sees it. */
export interface ViewedPacket extends Packet {
  myRecord: Share | null;
  myStatus: GrabStatus | null;
  bestLuck: Share | null;
  firstWinners: { nodes: { userId: string }[] };
}

export interface Page<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export interface Summary {
  sentCount: number;
  sentAmount: number;
  refundedAmount: number;
  grabbedCount: number;
  grabbedAmount: number;
  bestLuckCount: number;
}

export interface ReceivedShare {
  amount: number;
  grabbedAt: string;
  packet: Pick<Packet, "id" | "senderId" | "greeting">;
}

/** The part of SendPacketInput that the user chooses. */
export interface PacketDraft {
  kind: Packet["kind"];
  totalAmount: number;
  count: number;
  greeting: string;
  recipientIds?: string[];
  passphrase?: string;
}

export interface GraphQLError {
  message: string;
  extensions?: { code?: string };
}
