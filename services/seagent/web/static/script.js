// The pages work without this file, but for live updates and opening a file of results.

const POLL_MILLISECONDS = 2000;
const parsed = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");
const keyOf = (node) => node.id || node.dataset?.key;

// Changes a node in place, so that its scrolling, focus, typed text and open details stay.
function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.nodeValue = fresh.nodeValue);
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    value === null ? old.removeAttribute(name) : old.setAttribute(name, value);
  }
  let next = old.firstChild;
  const dropUpTo = (kept) => {
    for (let gone = next; next !== kept; gone = next) (next = gone.nextSibling), gone.remove();
  };
  for (const child of [...fresh.childNodes]) {
    let same = next;
    while (keyOf(child) && same && keyOf(same) !== keyOf(child)) same = same.nextSibling;
    if (same?.nodeName === child.nodeName && keyOf(same) === keyOf(child)) {
      dropUpTo(same);
      next = same.nextSibling;
      morph(same, child);
    } else {
      old.insertBefore(child, next);
    }
  }
  dropUpTo(null);
}

let shownVersion;

// Returns why the page could not be updated, if it could not.
async function update(live) {
  const response = await fetch(location.href);
  const version = response.headers.get("ETag");
  if (version && version === shownVersion) return "";
  const fresh = await parsed(response);
  if (!response.ok) return fresh.getElementById("message").textContent;
  morph(live, fresh.getElementById("live"));
  shownVersion = version;
  return "";
}

async function follow(live) {
  if (!document.hidden) {
    const trouble = await update(live).catch(() => "the inspector does not answer.");
    const said = trouble && `This page cannot be updated, so its figures may be old: ${trouble}`;
    const notice = document.getElementById("connection");
    if (notice.textContent !== said) Object.assign(notice, { textContent: said, className: said && "notice" });
  }
  setTimeout(follow, POLL_MILLISECONDS, live);
}
for (const live of document.querySelectorAll("#live")) setTimeout(follow, POLL_MILLISECONDS, live);

document.getElementById("file")?.addEventListener("change", async ({ target }) => {
  const [file] = target.files;
  if (!file) return;
  const shown = document.getElementById("file-error");
  shown.textContent = "";
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: file };
  const response = await fetch(`/files?${new URLSearchParams({ name: file.name })}`, request).catch(() => null);
  target.value = ""; // or choosing the same file again would be no change
  if (response?.ok) return location.assign(response.headers.get("Location"));
  const message = response && (await parsed(response)).getElementById("message");
  shown.textContent = message?.textContent ?? response?.statusText ?? "The server does not answer.";
});

// Each box opens at what was chosen in it. With nothing chosen, a log opens where its tests end.
for (const box of document.querySelectorAll(".log, .choices")) {
  const chosen = box.querySelector("[aria-current]");
  if (chosen) box.scrollTop = chosen.offsetTop - box.clientHeight / 8;
  else if (box.matches(".tail")) box.scrollTop = box.scrollHeight;
}
