// Calls to the gateway. Addresses are relative, so a proxy may put it under any path.
import { askForKey } from "./dialogs.js";

const KEY = "unstencil.key";
const SILENT = "The gateway does not answer. Is it still running?";
let asking = null;

export const path = (...steps) => steps.map(encodeURIComponent).join("/");
export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
export const hasKey = () => sessionStorage.getItem(KEY) !== null;
export const forgetKey = () => sessionStorage.removeItem(KEY);

export const get = async (address) => (await call("GET", address)).json();
export const send = async (method, address, body) => (await call(method, address, body && JSON.stringify(body))).json();

/** Every item of a list that comes in parts. */
export async function all(address, query = {}, cursor = "") {
  const answer = await get(`${address}?${new URLSearchParams({ ...query, limit: 1000, cursor })}`);
  return answer.cursor ? [...answer.items, ...(await all(address, query, answer.cursor))] : answer.items;
}

/** A plain link could not carry the key. Gives the file's name. */
export async function download(address, name) {
  const response = await call("GET", address);
  const given = /filename="?([^";]+)/.exec(response.headers.get("Content-Disposition") ?? "")?.[1];
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(await response.blob()),
    download: given ?? name,
  });
  link.click();
  pause(60).then(() => URL.revokeObjectURL(link.href));
  return link.download;
}

/** Unlike `fetch`, this tells how much has been sent. */
export function upload(address, body, onProgress) {
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.open("POST", address);
    Object.entries(authorization()).forEach((header) => request.setRequestHeader(...header));
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onload = () =>
      request.status === 202 ? resolve(request.response) : reject(refusal(request.status, request.response));
    request.onerror = () =>
      reject(new Error("The upload broke off. The gateway may have stopped, or a file could not be read."));
    request.send(body);
  });
}

async function call(method, address, body) {
  for (;;) {
    const headers = authorization();
    const response = await fetch(address, { method, body, headers }).catch(() => Promise.reject(new Error(SILENT)));
    if (response.ok) return response;
    if (response.status !== 401) throw refusal(response.status, await response.json().catch(() => null));
    // Calls that are refused together share one prompt.
    if (headers.Authorization === authorization().Authorization) {
      asking ??= askForKey(hasKey())
        .then((key) => sessionStorage.setItem(KEY, key))
        .finally(() => (asking = null));
      await asking;
    }
  }
}

/** A header holds bytes, and the gateway compares them with the key's UTF-8. */
function authorization() {
  return hasKey()
    ? { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(sessionStorage.getItem(KEY)))}` }
    : {};
}

function refusal(status, answer) {
  return Object.assign(new Error(answer?.error?.message ?? `The gateway answered with status ${status}.`), { status });
}
