// Choosing a saved bar and brief fills the form, where they can still be edited.

for (const list of document.querySelectorAll("[data-presets]")) {
  const { bar, brief, scope } = list.form.elements;
  const now = () => ({ bar: bar.value, brief: brief.value, scope: scope.value });
  let shown = now();
  let typed = shown;
  list.closest("label").hidden = false;
  list.addEventListener("change", () => {
    // The empty choice brings back what the person wrote themselves.
    if (JSON.stringify(now()) !== JSON.stringify(shown)) typed = now();
    const terms = list.value ? list.selectedOptions[0].dataset : typed;
    [bar.value, brief.value, scope.value] = [terms.bar, terms.brief, terms.scope];
    shown = now();
    brief.closest("details").open = true;
  });
}
