// Who is using the app. The token's claims only shape the screen: the server decides what is allowed.
import { token } from "../connection.js";

/** Play money of its own, so that the app cannot touch real balances. */
export const currency = "DEMO";
export const groupId = "demo-chat";
export const sampleUsers = /** @type {const} */ (["demo-panda", "demo-tiger", "demo-rabbit", "demo-dragon"]);
export const guestPrefix = "demo-guest-";

/** Per tab, so that two tabs can be two users. */
const userKey = "hongbao.demo.user";

/** @returns {{ sub?: string, scope?: string | string[], groups?: string[] }} */
function readClaims() {
  try {
    const base64 = (token.split(".")[1] ?? "").replaceAll("-", "+").replaceAll("_", "/");
    const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
    return JSON.parse(new TextDecoder().decode(bytes)) ?? {};
  } catch {
    return {};
  }
}

const claims = readClaims();

export const subject = String(claims.sub ?? "");
export const isService = [claims.scope ?? []].flat().join(" ").split(" ").includes("hongbao:service");
export const mayJoinChat = isService || [claims.groups ?? []].flat().includes(groupId);

/** The users whom this token may act as. @type {readonly string[]} */
export const availableUsers = isService ? sampleUsers : [subject];

export function currentUser() {
  if (!isService) return subject;
  return sampleUsers.find((user) => user === sessionStorage.getItem(userKey)) ?? sampleUsers[0];
}

/** @param {string} userId */
export function setCurrentUser(userId) {
  sessionStorage.setItem(userKey, userId);
}
