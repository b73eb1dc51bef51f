// What is typed in a long text box is kept in this browser until it is sent, or the person signs
// out. Each tab keeps its own copy, so two tabs on one form don't write over each other.

const PREFIX = `stet-draft ${document.body.dataset.user} `;
const SECRET = /key|secret|password|token/i;
const sent = new WeakMap();
// What each restored draft was first typed over, so that its warning outlives another reload.
const typedOver = new WeakMap();
const unkept = new Set();

// Storage can be full, or switched off. The form must work all the same.
function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

const tab = attempt(() => (sessionStorage.stetTab ??= Math.random().toString(36).slice(2)));
const stored = (start) => attempt(() => Object.keys(localStorage).filter((key) => key.startsWith(start))) ?? [];
const read = (key) => attempt(() => JSON.parse(localStorage.getItem(key)));
const nameOf = (box) => `${PREFIX}${box.form.getAttribute("action")} ${box.name} `;
const companions = (box) => [...box.form.querySelectorAll("[data-with-draft]")];
const forget = (box) => {
  unkept.delete(box);
  typedOver.delete(box);
  attempt(() => localStorage.removeItem(nameOf(box) + tab));
};

function isKept(box) {
  if (!document.body.dataset.user || !box.matches?.("textarea[name]:not([readonly], [data-no-draft])")) return false;
  if (box.form?.getAttribute("method") !== "post" || SECRET.test(box.name)) return false;
  // Of two boxes that can't be told apart, one might be given the other's words.
  const twins = document.querySelectorAll(`form textarea[name="${CSS.escape(box.name)}"]`);
  return [...twins].filter((each) => nameOf(each) === nameOf(box)).length === 1;
}

// Enough to tell that a box's saved contents have changed, without storing them twice.
function fingerprint(text) {
  let sum = 0;
  for (let at = 0; at < text.length; at++) sum = (sum * 31 + text.charCodeAt(at)) | 0;
  return sum;
}

function keep(box) {
  let state = "";
  if (box.value === box.defaultValue && !("resent" in box.dataset)) forget(box);
  else {
    const draft = {
      text: box.value,
      over: typedOver.get(box) ?? fingerprint(box.defaultValue),
      fields: Object.fromEntries(companions(box).map((each) => [each.name, each.value])),
      precious: "precious" in box.dataset,
      at: Date.now(),
    };
    const done = attempt(() => localStorage.setItem(nameOf(box) + tab, JSON.stringify(draft)) ?? true);
    unkept[done ? "delete" : "add"](box);
    state = done ? "Draft kept in this browser" : "This browser can't keep the draft. Save before you leave.";
  }
  box.form.querySelector("[data-draft-state]")?.replaceChildren(state);
  return !unkept.has(box);
}

function restore(box) {
  if (box.value !== box.defaultValue || "resent" in box.dataset) return;
  const own = nameOf(box) + tab;
  const newestFirst = stored(nameOf(box)).sort((a, b) => read(b)?.at - read(a)?.at);
  const key = newestFirst.includes(own) ? own : newestFirst[0];
  const draft = key && read(key);
  if (typeof draft?.text !== "string") return;
  const fresh = companions(box).map((each) => [each, each.value]);
  if (draft.text !== box.value) {
    box.value = draft.text;
    typedOver.set(box, draft.over);
    for (const each of companions(box)) each.value = draft.fields[each.name] ?? each.value;
    for (let fold = box.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
    announce(box, draft, fresh);
  }
  if (keep(box) && key !== own) localStorage.removeItem(key);
}

function announce(box, draft, fresh) {
  const when = new Date(draft.at).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  const changed = draft.over !== fingerprint(box.defaultValue) || fresh.some(([each, value]) => each.value !== value);
  const caution = fresh.length
    ? "There is a newer revision now. Saving will show you how the two merge. "
    : "The saved text has changed since, and this would replace it. ";
  const note = Object.assign(document.createElement("p"), { className: "notice restored", role: "status" });
  const discard = Object.assign(document.createElement("button"), { type: "button", className: "link" });
  discard.textContent = "Discard it";
  discard.addEventListener("click", () => {
    if (draft.precious && !confirm("Discard your unsaved edits?")) return;
    box.value = box.defaultValue;
    for (const [each, value] of fresh) each.value = value;
    note.remove();
    box.dispatchEvent(new Event("input", { bubbles: true }));
    box.focus();
  });
  note.append(`Your draft of ${when} was restored. ${changed ? caution : ""}`, discard);
  const place = box.form.querySelector("[data-draft-note]");
  if (place) place.replaceChildren(note);
  else (box.closest("label") ?? box).after(note);
}

const boxesIn = (root) => [...(root.querySelectorAll?.("textarea") ?? [])].filter(isKept);

boxesIn(document).forEach(restore);
document.addEventListener("htmx:load", ({ target }) => target === document.body || boxesIn(target).forEach(restore));
document.addEventListener("input", ({ target }) => isKept(target) && keep(target));

document.addEventListener("htmx:beforeRequest", ({ target }) => {
  if (target.matches("form")) for (const box of boxesIn(target)) sent.set(box, box.value);
});

document.addEventListener("htmx:beforeOnLoad", ({ target, detail: { xhr } }) => {
  // A notice by itself is a refusal or a question, whatever its status.
  if (!target.matches("form") || xhr.status >= 300 || /^\s*<div class="notice/.test(xhr.responseText)) return;
  for (const box of boxesIn(target)) if (sent.get(box) === box.value) forget(box);
});

document.addEventListener("submit", (event) => {
  if (event.defaultPrevented) return;
  boxesIn(event.target).forEach(forget);
  if (!event.target.matches("[data-sign-out]")) return;
  const keys = stored(PREFIX);
  const question = "You have unsaved edits to a document. Signing out discards them. Sign out?";
  if (keys.some((key) => read(key)?.precious) && !confirm(question)) event.preventDefault();
  else for (const key of keys) localStorage.removeItem(key);
});

addEventListener("beforeunload", (event) => {
  if ([...unkept].some((box) => box.isConnected)) event.preventDefault();
});
