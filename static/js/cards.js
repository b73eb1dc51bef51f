// Which finding is in hand. Other scripts hear of it through the event "finding:chosen".

let chosen = "";

export const chosenCard = () => document.getElementById(chosen);

export function choose(id, { reveal = false } = {}) {
  const card = document.getElementById(id);
  if (!card?.matches(".card")) return;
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
}

document.addEventListener("click", ({ target }) => {
  const card = target.closest(".card");
  if (card && card.id !== chosen) choose(card.id);
  const link = target.closest("[data-show]");
  if (link) choose(link.dataset.show, { reveal: true });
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

// A decision replaces the card, and with it the button that had the focus.
document.addEventListener("htmx:afterSettle", ({ target }) => {
  if (target.matches(".card")) choose(target.id, { reveal: true });
});

const followAddress = () => choose(location.hash.slice(1), { reveal: true });
addEventListener("hashchange", followAddress);
addEventListener("load", followAddress);
