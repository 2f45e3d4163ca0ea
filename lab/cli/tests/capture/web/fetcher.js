// A worker of any kind that fetches the address in its query, and then says so.

const address = location.search.slice(1);
const tell = () => {
  new BroadcastChannel(address.split("/").pop() ?? "").postMessage("done");
  globalThis.postMessage?.("done");
};
fetch(address, { mode: "no-cors" }).then(tell, tell);
