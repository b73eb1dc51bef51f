// Carries a selection in the text into the form for a new finding.

const text = document.getElementById("text");
const offer = document.getElementById("add-selected");
const panel = document.getElementById("add-finding");
const { words, earlier, title } = document.getElementById("add-form").elements;

// The server counts the same way, in typesetting/selecting.py.
const squeezed = (string) => string.replace(/[ \t\n\r\f]/g, "");

function selectedRange() {
  const selection = getSelection();
  if (!selection.rangeCount || !selection.getRangeAt(0).intersectsNode(text)) return null;
  const range = selection.getRangeAt(0).cloneRange();
  // A triple click on the last paragraph reaches past the text.
  if (!text.contains(range.startContainer)) range.setStart(text, 0);
  if (!text.contains(range.endContainer)) range.setEnd(text, text.childNodes.length);
  return range.toString().trim() ? range : null;
}

function take(range) {
  const lead = new Range();
  lead.setStart(text, 0);
  lead.setEnd(range.startContainer, range.startOffset);
  const raw = range.toString();
  const start = squeezed(lead + raw.slice(0, raw.length - raw.trimStart().length)).length;
  const [all, wanted] = [squeezed(text.textContent), squeezed(raw.trim())];
  let count = 0;
  for (let at = all.indexOf(wanted); at >= 0 && at < start; at = all.indexOf(wanted, at + 1)) count++;
  // The selection's own string has line ends between paragraphs, which the range's lacks.
  const spaced = getSelection().toString().trim();
  words.value = squeezed(spaced) === wanted ? spaced : raw.trim();
  earlier.value = count;
}

document.addEventListener("selectionchange", () => {
  offer.hidden = !selectedRange();
});
offer.addEventListener("mousedown", (event) => event.preventDefault());
words.addEventListener("input", () => {
  earlier.value = "";
});

panel.addEventListener("beforetoggle", ({ newState }) => {
  const range = newState === "open" && selectedRange();
  if (range) take(range);
});
panel.addEventListener("toggle", ({ newState }) => {
  if (newState === "open") (words.value ? title : words).focus();
});

document.addEventListener("keydown", (event) => {
  const isBusy = event.ctrlKey || event.metaKey || event.altKey || event.target.closest("form");
  if (event.key.toLowerCase() !== "a" || isBusy || !selectedRange()) return;
  event.preventDefault();
  panel.showPopover();
});
