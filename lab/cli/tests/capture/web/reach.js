// A page that tries each way of reaching two other servers of the test's.

import { point } from "./common.js";

/** @type {(target: EventTarget, ...events: string[]) => Promise<unknown>} */
const any = (target, ...events) =>
  new Promise((resolve) => events.forEach((event) => target.addEventListener(event, resolve)));

/** @type {(tag: string, fields: object) => Promise<unknown>} */
function load(tag, fields) {
  const element = Object.assign(document.createElement(tag), fields);
  return any(document.body.appendChild(element), "load", "error");
}

/** The query has `tcp`, a web server, and `udp`, a socket. */
export async function everything() {
  const { tcp, udp } = Object.fromEntries(new URLSearchParams(location.search));
  const other = (/** @type {string} */ way) => `http://${tcp}/${way}`;
  const fetcher = (/** @type {string} */ way) => `/fetcher.js?${other(way)}`;
  navigator.sendBeacon(other("beacon"));
  const iceServers = [
    { urls: `stun:${udp}` },
    { urls: `turn:${udp}`, username: "a", credential: "b" },
  ];
  const peer = new RTCPeerConnection({ iceServers });
  peer.createDataChannel("data");
  await peer.setLocalDescription();
  const transport = new WebTransport(`https://${udp}/`);
  await Promise.allSettled([
    ...[transport.ready, transport.closed],
    fetch(other("fetch"), { mode: "no-cors" }),
    fetch("/redirect", { mode: "no-cors" }),
    load("img", { src: other("image") }),
    load("iframe", { src: other("frame") }),
    load("link", { rel: "prefetch", href: other("prefetch") }),
    any(new WebSocket(`ws://${tcp}/socket`), "error"),
    any(new Worker(fetcher("worker")), "message"),
    any(
      Object.assign(new BroadcastChannel("shared"), {
        worker: new SharedWorker(fetcher("shared")),
      }),
      "message",
    ),
    any(
      Object.assign(new BroadcastChannel("service"), {
        worker: navigator.serviceWorker.register(fetcher("service")),
      }),
      "message",
    ),
  ]);
  point();
}
