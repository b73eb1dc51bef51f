// The editor's views, and finding a finding's words in a text that is being changed.

const form = document.querySelector("#editor");
const box = form.elements.text;
const preview = form.querySelector("#preview");
const views = form.querySelectorAll("[data-view]");
// Characters on each side that tell one copy of some words from another.
const CONTEXT = 40;
// So many of them, still in place, are no accident.
const ENOUGH = 16;
let latestView = 0;

async function show(view) {
  const asked = ++latestView;
  for (const each of views) each.ariaPressed = each.dataset.view === view;
  if (view !== "write") {
    const html = await rendered(view);
    if (asked !== latestView) return;
    preview.innerHTML = html;
  }
  preview.hidden = view === "write";
  box.hidden = !preview.hidden;
}

async function rendered(view) {
  const body = new FormData(form);
  body.set("show", view);
  const token = document.cookie.match(/(?:^|; )stet_csrf=([^;]+)/)?.[1];
  if (token) body.set("csrfmiddlewaretoken", token);
  try {
    const response = await fetch(preview.dataset.url, { method: "POST", body, headers: { "HX-Request": "true" } });
    if (response.status < 500) return await response.text();
  } catch {
    // Said below.
  }
  return `<p class="notice error">Stet can't be reached, so this can't be shown. Your text is still under Write.</p>`;
}

function copiesOf(words, text) {
  const found = [];
  for (let at = text.indexOf(words); words && at >= 0; at = text.indexOf(words, at + words.length)) found.push(at);
  return found;
}

function agreeing(was, from, now, to, step) {
  let count = 0;
  while (count < CONTEXT && was[from + count * step] === now[to + count * step]) count++;
  return count;
}

// Where a passage of the saved text is now, and whether its words are as they were.
function follow([start, end]) {
  const [was, now] = [box.defaultValue, box.value];
  if (was.slice(0, end) === now.slice(0, end)) return [start, end, true];
  const words = was.slice(start, end);
  const copies = copiesOf(words, now).map((at) => ({
    at,
    fit: agreeing(was, start - 1, now, at - 1, -1) + agreeing(was, end, now, at + words.length, 1),
  }));
  const [best] = copies.sort((a, b) => b.fit - a.fit || Math.abs(a.at - start) - Math.abs(b.at - start));
  if (best && (best.fit >= ENOUGH || copies.length >= copiesOf(words, was).length)) {
    return [best.at, best.at + words.length, true];
  }
  const before = was.slice(Math.max(0, start - ENOUGH), start);
  const places = before ? copiesOf(before, now) : [0];
  if (places.length !== 1) return null;
  const from = places[0] + before.length;
  const after = was.slice(end, end + ENOUGH);
  const to = after ? now.indexOf(after, from) : now.length;
  return [from, Math.max(from, to), false];
}

function select(start, end) {
  // A text box does not scroll to its selection. A copy cut off there tells how far down it is.
  const copy = box.cloneNode();
  copy.removeAttribute("name");
  copy.value = box.value.slice(0, start);
  Object.assign(copy.style, { height: "0", paddingBlock: "0" });
  box.after(copy);
  const depth = copy.scrollHeight;
  copy.remove();
  box.setSelectionRange(start, end);
  box.focus({ preventScroll: true });
  box.scrollTop = depth - box.clientHeight / 3;
  box.scrollIntoView({ block: "nearest" });
}

for (const button of document.querySelectorAll("[data-places]")) {
  const places = JSON.parse(button.dataset.places);
  let clicks = 0;
  button.addEventListener("click", () => {
    show("write");
    document.querySelector("[data-places][aria-current]")?.removeAttribute("aria-current");
    button.ariaCurrent = "true";
    const turn = clicks++ % places.length;
    const found = "resent" in box.dataset ? null : follow(places[turn]);
    if (found) select(found[0], found[1]);
    button.parentElement.querySelector("[role=status]").textContent = [
      places.length > 1 ? `Passage ${turn + 1} of ${places.length}. Click again for the next.` : "",
      found?.[2] ? "" : "You have changed these words.",
    ].join(" ");
  });
}

form.querySelector(".switch").hidden = false;
for (const each of views) each.addEventListener("click", () => show(each.dataset.view));

// A merge that was shown is about the text as it was then.
box.addEventListener("input", () => {
  form.querySelector(".form-message").replaceChildren();
  if (box.hidden) show("write");
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  form.querySelector("[data-save]")?.click();
});
