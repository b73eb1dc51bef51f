// Which finding is in hand. Other scripts hear of it through the event "finding:chosen", and of
// cards that were replaced, hidden or shown through "findings:changed".

let chosen = "";

export const chosenCard = () => document.getElementById(chosen);
export const allCards = () => [...document.querySelectorAll("article.card")];
export const shownCards = () =>
  allCards().filter((card) => !card.hidden && !card.closest("details:not([open])"));
export const needsDecision = (card) => card.dataset.pile === "live";
export const announceChange = () => document.dispatchEvent(new CustomEvent("findings:changed"));

export function choose(id, { reveal = false } = {}) {
  const card = document.getElementById(id);
  if (!card?.matches(".card")) return;
  if (card.hidden) card.dispatchEvent(new CustomEvent("finding:wanted", { bubbles: true }));
  chosenCard()?.classList.remove("active");
  chosen = id;
  card.classList.add("active");
  if (reveal) card.closest("details")?.setAttribute("open", "");
  card.dispatchEvent(new CustomEvent("finding:chosen", { bubbles: true }));
  if (reveal) {
    card.focus({ preventScroll: true });
    card.scrollIntoView({ block: "nearest" });
  }
}

export function putDown() {
  chosenCard()?.classList.remove("active");
  chosen = "";
  announceChange();
}

/** With nothing in hand it starts from what is on the screen. It stops at either end. */
export function step(by) {
  const cards = shownCards();
  const at = cards.indexOf(chosenCard());
  const inView = () => cards.find((card) => card.getBoundingClientRect().top > 0) ?? cards.at(-1);
  const next = at < 0 ? inView() : (cards[at + by] ?? cards[at]);
  if (next) choose(next.id, { reveal: true });
}

/** On to the next that needs a decision, and round to the top for any that were skipped. */
export function moveOn() {
  const cards = shownCards();
  const at = cards.indexOf(chosenCard());
  const next = [...cards.slice(at + 1), ...cards.slice(0, Math.max(at, 0))].find(needsDecision);
  if (next) choose(next.id, { reveal: true });
}

document.addEventListener("click", (event) => {
  const { target } = event;
  const card = target.closest(".card");
  // Ticking a box must not open the card, which would move the next box.
  if (card && card.id !== chosen && !target.matches(".pick")) choose(card.id);
  const link = target.closest("[data-show]");
  if (!link) return;
  // Followed, the link would choose the card again a moment later, and clear a filter set since.
  event.preventDefault();
  history.replaceState(null, "", `#${link.dataset.show}`);
  choose(link.dataset.show, { reveal: true });
});

// Only for the keyboard: moving a card between a mouse's press and its release loses the click.
document.addEventListener("focusin", ({ target }) => {
  const card = target.closest(".card");
  if (card && card.id !== chosen && target.matches(":focus-visible")) choose(card.id);
});

document.addEventListener(
  "toggle",
  ({ target }) => {
    if (target.open && target.matches(".card details")) target.querySelector("textarea")?.focus();
  },
  true,
);

// A decided card takes its old self's place, even if a filter would now hide it.
document.addEventListener("htmx:oobBeforeSwap", ({ detail: { target, fragment } }) => {
  if (!target.matches(".card")) return;
  const card = fragment.firstElementChild;
  card.className = target.className;
  card.hidden = target.hidden;
  card.style.top = target.style.top;
  card.querySelector(".pick").checked = target.querySelector(".pick").checked;
});

// The summary above may grow or shrink, and the button that had the focus goes with its card.
let heldAt;
document.addEventListener("htmx:beforeSwap", () => {
  heldAt = chosenCard()?.getBoundingClientRect().top;
});
document.addEventListener("htmx:afterSwap", ({ target }) => {
  const card = chosenCard();
  if (!target.matches(".card") || target !== card) return;
  card.classList.add("active");
  if (heldAt !== undefined) scrollBy(0, card.getBoundingClientRect().top - heldAt);
  if (document.activeElement === document.body) card.focus({ preventScroll: true });
});

let isDue = false;
document.addEventListener("htmx:afterSettle", ({ target }) => {
  if (!target.matches(".card") || isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    announceChange();
  });
});

const followAddress = () => choose(location.hash.slice(1), { reveal: true });
addEventListener("hashchange", followAddress);
const arrivedAt = location.hash;
addEventListener("load", () => location.hash === arrivedAt && followAddress());
