// Acting on a card or on the selection, and taking it back.

import { choose, chosenCard, moveOn, needsDecision } from "./cards.js";
import { deselect, selectedCards } from "./selection.js";

// Steps. Further back than this, a writer looks the finding up rather than retracing them.
const MOST_UNDOS = 50;
const MOVES_ON = ["confirm", "reopen", "let-stand"];
const [dock, bulk, news, atOnce] = ["dock", "bulk", "news", "at-once"].map((id) =>
  document.getElementById(id),
);

// Kept by the tab, so that undo still works after a reload or on the other view.
const UNDOS = `stet-undo:${dock.dataset.document}`;
const undos = () => JSON.parse(sessionStorage.getItem(UNDOS) ?? "[]");
const keep = (acts) => sessionStorage.setItem(UNDOS, JSON.stringify(acts.slice(-MOST_UNDOS)));

// Forms that were closed unsent, by "owner action": what was typed in them comes back.
const drafts = new Map();
let open = null; // The one open form: { form, key, owner }, whose owner is a card's id or "bulk".
let sent = null; // The request under way.
let byKeyboard = false;

const cardsOf = (owner) => (owner === "bulk" ? selectedCards() : [document.getElementById(owner)]);
const named = (cards) => cards.map(({ id, dataset }) => `${id.slice(1)}=${dataset.stamp}`).join(" ");

function say(text, { canUndo = false } = {}) {
  news.hidden = !text;
  news.querySelector("[data-do]").hidden = !canUndo;
  for (const id of ["said", "announced"]) document.getElementById(id).textContent = text;
  atOnce.querySelector(".form-message").replaceChildren();
}

/** `owner` is a card's id, or "bulk" for the selection. */
export function act(action, owner) {
  if ("readOnly" in dock.dataset) say("A viewer can read findings. An editor decides on them.");
  else if (document.getElementById(`form-${action}`)) openForm(action, owner);
  else send({ do: action, findings: named(cardsOf(owner)), act: "" }, owner);
}

export function undo() {
  const last = undos().at(-1);
  if (last) send({ do: "undo", findings: "", act: last.act }, "");
  else say("There is nothing to undo.");
}

function send(fields, owner) {
  if (sent) return;
  for (const [name, value] of Object.entries(fields)) atOnce.elements[name].value = value;
  atOnce.dataset.owner = owner;
  atOnce.requestSubmit();
}

function openForm(action, owner) {
  closeForm();
  const key = `${owner} ${action}`;
  const form = drafts.get(key) ?? newForm(action, owner);
  open = { form, key, owner };
  drafts.set(key, form);
  place();
  htmx.process(form);
  const first = ["[data-first]", ":checked", "[type=radio]"].map((each) => form.querySelector(each));
  first.find(Boolean).focus({ preventScroll: true });
  form.scrollIntoView({ block: "nearest" });
}

function newForm(action, owner) {
  const template = document.getElementById(`form-${action}`);
  const form = document.importNode(template.content.firstElementChild, true);
  const { rating, assignee } = owner === "bulk" ? {} : cardsOf(owner)[0].dataset;
  if (rating && form.elements.severity) form.elements.severity.value = rating;
  if (assignee && form.elements.assignee) form.elements.assignee.value = assignee;
  form.dataset.owner = owner;
  form.querySelector("[data-cancel]").hidden = false;
  return form;
}

function place() {
  const { form, owner } = open;
  const cards = cardsOf(owner);
  const home = owner === "bulk" ? bulk : cards[0].querySelector(".card-body");
  const button = form.querySelector("[data-label]");
  const whom = cards.length === 1 ? cards[0].id : `${cards.length} findings`;
  button.textContent = button.dataset.label.replace("…", whom);
  form.elements.findings.value = named(cards);
  if (!home.contains(form)) home.append(form);
}

export function closeForm() {
  if (!open) return false;
  const hadFocus = open.form.contains(document.activeElement);
  open.form.remove();
  open = null;
  if (hadFocus) chosenCard()?.focus({ preventScroll: true });
  return true;
}

document.addEventListener("findings:selected", () => {
  if (open?.owner === "bulk" && bulk.hidden) closeForm();
  if (open) place();
});

document.addEventListener("keydown", () => (byKeyboard = true), true);
document.addEventListener("pointerdown", () => (byKeyboard = false), true);

document.addEventListener("click", (event) => {
  const control = event.target.closest("[data-do], [data-cancel], [data-dismiss]");
  if (!control || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (control.matches("[data-cancel]")) closeForm();
  else if (control.matches("[data-dismiss]")) say("");
  else if (control.dataset.do === "undo") undo();
  else act(control.dataset.do, control.closest(".card")?.id ?? "bulk");
});

document.addEventListener("htmx:beforeSend", ({ detail: { elt: form, xhr } }) => {
  if (!form.matches("form") || !form.closest(".card, #dock")) return;
  const request = {
    form,
    byKeyboard,
    owner: form.dataset.owner ?? form.closest(".card").id,
    action: form.elements.do?.value ?? form.action.split("/").at(-2),
  };
  sent = request;
  say("");
  xhr.addEventListener("loadend", () => {
    // An undo that was refused never will go through, and must not bar the way to earlier ones.
    if (form === atOnce && request.action === "undo" && xhr.status === 422) {
      keep(undos().slice(0, -1));
    }
    if (!xhr.getResponseHeader("HX-Trigger-After-Settle") && sent === request) sent = null;
  });
});

document.addEventListener("decided", ({ detail: { said, act: mark } }) => {
  const request = sent;
  sent = null;
  say(said, { canUndo: Boolean(mark) });
  if (mark) keep([...undos(), { act: mark, owner: request?.owner }]);
  if (!request) return;
  const { form, owner, action } = request;
  drafts.delete(`${owner} ${action}`);
  if (open?.form === form) closeForm();
  if (form === atOnce && action === "undo") {
    const undone = undos().at(-1);
    keep(undos().slice(0, -1));
    choose(undone.owner, { reveal: true });
  } else if (owner === "bulk") {
    deselect();
  } else if (request.byKeyboard && owner === chosenCard()?.id && !open) {
    // Under a pointer nothing moves. Nor does it if the writer has gone on while waiting.
    const isDone = MOVES_ON.includes(action) || (action === "rate" && !needsDecision(chosenCard()));
    if (mark && isDone) moveOn();
  }
});

// Where there is no room for these forms, a card's links lead to the finding's own page.
addEventListener("load", () => {
  const [card, action] = [document.querySelector("main > .card"), location.hash.slice(1)];
  if (card) choose(card.id);
  if (card && document.getElementById(`form-${action}`)) openForm(action, card.id);
});
