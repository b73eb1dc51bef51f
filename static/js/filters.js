// Narrows the cards to those asked for, keeps the request in the address, and keeps the counts.

import { allCards, announceChange, chosenCard, needsDecision, putDown } from "./cards.js";

const FIELDS = ["q", "status", "severity", "kind", "mine"];
const SEARCHED = "h3, .address, .why, blockquote, .comments p, .card-people";
const form = document.getElementById("filters");

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const asked = () => [...new FormData(form)].filter(([, value]) => value.trim());

const wordsByCard = new WeakMap();
function wordsOf(card) {
  if (!wordsByCard.has(card)) {
    const parts = [...card.querySelectorAll(SEARCHED)].map((part) => part.textContent);
    wordsByCard.set(card, folded(parts.join(" ")));
  }
  return wordsByCard.get(card);
}

const TESTS = {
  q: (card, words) => folded(words).split(/\s+/).every((word) => wordsOf(card).includes(word)),
  status(card, status) {
    if (status === "to-decide") return needsDecision(card);
    return status === "open" ? "open" in card.dataset : card.dataset.status === status;
  },
  severity: (card, severity) => card.dataset.rating === severity,
  kind: (card, kind) => card.dataset.kind === kind,
  mine: (card) => card.dataset.assignee === form.dataset.me,
};

function apply() {
  const wanted = asked();
  for (const card of allCards()) {
    card.hidden = !wanted.every(([field, value]) => TESTS[field](card, value));
  }
  for (const shelf of document.querySelectorAll("[data-shelf], [data-holds]")) {
    shelf.hidden = !shelf.querySelector(".card:not([hidden])");
    if (!shelf.matches("details")) continue;
    // A match must not stay folded away, and a fold closes again if only a filter opened it.
    if (wanted.length && !shelf.open) shelf.open = shelf.toggleAttribute("data-opened", true);
    if (!wanted.length && "opened" in shelf.dataset) {
      shelf.open = shelf.toggleAttribute("data-opened", false);
    }
  }
  remember(new URLSearchParams(wanted).toString());
  if (chosenCard()?.hidden) putDown();
  else announceChange();
}

/** In the address, and in the links to the other view of the same findings. */
function remember(search) {
  const address = new URL(location);
  address.search = search;
  if (address.href !== location.href) history.replaceState(null, "", address);
  for (const link of document.querySelectorAll(".tabs a")) {
    if (/\/(text|findings)\/$/.test(link.pathname)) link.search = search;
  }
}

function count() {
  const cards = allCards();
  const shown = cards.filter((card) => !card.hidden).length;
  const left = cards.filter(needsDecision).length;
  const isFiltered = asked().length > 0;
  const parts = [isFiltered && `${shown} of ${cards.length} shown`, `${left} to decide`];
  const showing = document.getElementById("showing");
  const said = parts.filter(Boolean).join(" · ");
  if (showing.textContent !== said) showing.textContent = said;
  document.getElementById("no-match").hidden = shown > 0;
  form.querySelector("[type=reset]").hidden = !isFiltered;
  for (const fold of document.querySelectorAll("[data-holds]")) {
    const belonging = cards.filter((card) => card.dataset.pile === fold.dataset.holds);
    const away = belonging.filter((card) => !fold.contains(card)).length;
    fold.querySelector("[data-count]").textContent = belonging.length;
    const note = away ? `${away} just decided, and shown in place until you reload.` : "";
    fold.querySelector("[data-elsewhere]").textContent = note;
  }
}

function fill(given) {
  for (const name of FIELDS) {
    const field = form.elements[name];
    if (field.type === "checkbox") field.checked = given.has(name);
    else field.value = given.get(name) ?? "";
    if (field.selectedIndex < 0) field.selectedIndex = 0;
  }
  apply();
}

if (form) {
  const clear = () => fill(new URLSearchParams());
  form.addEventListener("input", apply);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    clear();
  });
  document.addEventListener("finding:wanted", clear);
  document.addEventListener("findings:changed", count);
  fill(new URLSearchParams(location.search));
}
